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
      scope :kept, -> { undiscarded }
      scope :undiscarded, -> { where(discard_column => nil) }
      scope :discarded, -> { where.not(discard_column => nil) }
      scope :with_discarded, -> { unscope(where: discard_column) }
    end

    class_methods do
      { discard: :kept, undiscard: :discarded }.each do |event, scope|
        ["", "!"].each { |bang| define_method("#{event}_all#{bang}") { send(scope).each(&:"#{event}#{bang}") } }
      end
    end

    #: () -> bool
    def discarded? = self[discard_column].present?

    #: () -> bool
    def undiscarded? = !discarded?
    alias kept? undiscarded?

    #: () -> boolish
    def discard = !discarded? && run_callbacks(:discard) { update_attribute(discard_column, Coexec.time) }

    #: () -> boolish
    def undiscard = discarded? && run_callbacks(:undiscard) { update_attribute(discard_column, nil) }

    #: () -> boolish
    def discard! = discard || raise(RecordNotDiscarded)

    #: () -> boolish
    def undiscard! = undiscard || raise(RecordNotUndiscarded)
  end

  Coexec.writers :primitive, :discard, :discard!, :undiscard, :undiscard!, :discard_all, :discard_all!, :undiscard_all,
                 :undiscard_all!
end
