# Gems: doorkeeper
%w[AccessToken AccessGrant Application].each { |name| Coexec.gem_model("Doorkeeper::#{name}", "oauth_#{name.tableize}") }

module Doorkeeper
  extend Coexec::Quiet

  class Config
    include Coexec::Quiet

    def access_token_model = AccessToken
    def access_grant_model = AccessGrant
    def application_model = Application
  end

  def self.config = Config.new
  def self.configure = nil
  def self.authenticate(*) = Coexec.apart
end

Coexec.writers :leading_back, :resource_owner

class ActionController::Metal
  def doorkeeper_token = defined?(@__token) ? @__token : @__token = Coexec.apart
  def doorkeeper_authorize!(*) = (head :unauthorized unless doorkeeper_token && Coexec.maybe)
end
