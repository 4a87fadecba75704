# Gems: doorkeeper
# A request may come with any token, or with none. Doorkeeper's own actions are not followed.
module Doorkeeper
  extend Coexec::Quiet

  %w[AccessToken AccessGrant].each do |name|
    Coexec.gem_model("Doorkeeper::#{name}", "oauth_#{name.tableize}") do
      belongs_to :application, class_name: "Doorkeeper::Application", optional: true
      before_validation(on: :create) { self[:token] = Coexec.text }
      validate { errors.add if Coexec.maybe }
      define_method(:revoke) { |*| update_attribute(:revoked_at, Coexec.time) if Coexec.maybe }
      inert :accessible?, :acceptable?, :expired?, :revoked?, :includes_scope?, gives: :maybe
    end
  end

  Coexec.gem_model("Doorkeeper::Application", "oauth_applications") do
    { access_grants: "Doorkeeper::AccessGrant", access_tokens: "Doorkeeper::AccessToken" }.each do |name, model|
      has_many name, class_name: model, foreign_key: :application_id, dependent: :delete_all
    end
    has_many :authorized_tokens, -> { where(revoked_at: nil) }, class_name: "Doorkeeper::AccessToken",
                                                                foreign_key: :application_id
    before_validation(on: :create) { %i[uid secret].each { |name| self[name] = Coexec.text if self[name].blank? } }
    validate { errors.add if self[:name].blank? || Coexec.maybe }
    inert :plaintext_secret, gives: :text
  end

  class Config
    include Coexec::Quiet

    #: () -> Class
    def access_token_model = AccessToken

    #: () -> Class
    def access_grant_model = AccessGrant

    #: () -> Class
    def application_model = Application
  end

  class << self
    #: () -> Config
    def config = Config.new
    alias configuration config

    #: () -> nil
    def configure = nil

    #: (*untyped) -> untyped
    def authenticate(*) = AccessToken.all.having.take
  end

  Coexec.writers :leading_back, :resource_owner, :owner, :application
end

class ActionController::Metal
  #: () -> untyped
  def doorkeeper_token = defined?(@__token) ? @__token : @__token = Doorkeeper.authenticate

  #: (*untyped) -> void
  def doorkeeper_authorize!(*) = (head :unauthorized unless doorkeeper_token && Coexec.maybe)
end
