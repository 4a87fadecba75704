# Gems: discard
module Discard
  class DiscardError < StandardError; end
  class RecordNotDiscarded < DiscardError; end
  class RecordNotUndiscarded < DiscardError; end

  module Model
    extend ActiveSupport::Concern

    included do
      class_attribute :discard_column, default: :discarded_at
      define_model_callbacks :discard, :undiscard
      %i[kept undiscarded].each { |name| scope(name, -> { where(discard_column => nil) }) }
      scope :discarded, -> { where.not(discard_column => nil) }
      scope :with_discarded, -> { unscope(where: discard_column) }
    end

    class_methods do
      { discard: :kept, undiscard: :discarded }.each do |event, scope|
        ["", "!"].each { |bang| define_method("#{event}_all#{bang}") { send(scope).each(&:"#{event}#{bang}") } }
      end
    end

    def kept? = self[discard_column].nil?
    alias undiscarded? kept?
    def discarded? = !kept?
    def discard = !discarded? && run_callbacks(:discard) { update_attribute(discard_column, Coexec.time) }
    def undiscard = discarded? && run_callbacks(:undiscard) { update_attribute(discard_column, nil) }
    def discard! = discard || raise(RecordNotDiscarded)
    def undiscard! = undiscard || raise(RecordNotUndiscarded)
  end

  Coexec.writers :primitive, :discard, :discard!, :undiscard, :undiscard!, :discard_all, :discard_all!, :undiscard_all, :undiscard_all!
end
