# Gems: paranoia
# `destroy` runs the callbacks, and so destroys dependents, but only stamps the row.
module Paranoia
  singleton_class.attr_accessor :default_sentinel_value

  module Query
    #: () -> bool
    def paranoid? = true

    #: () -> ActiveRecord::Relation
    def with_deleted = unscope(where: paranoia_column)

    #: () -> ActiveRecord::Relation
    def paranoia_scope = where(paranoia_column => paranoia_sentinel_value)
    alias without_deleted paranoia_scope

    #: () -> ActiveRecord::Relation
    def only_deleted
      others = with_deleted.where.not(paranoia_column => paranoia_sentinel_value)
      paranoia_sentinel_value.nil? ? others : others.or(with_deleted.where(paranoia_column => nil))
    end
    alias deleted only_deleted

    #: (untyped, ?Hash[Symbol, untyped]) -> Array[untyped]
    def restore(ids, options = {}) = Array(ids).map { |id| only_deleted.find(id).restore!(options) }

    #: () -> bool
    def __hides_rows? = true

    #: () -> ActiveRecord::Relation
    def __unique_among = unscoped.without_deleted
  end

  # The gem replaces what Rails does with one dependent, in every model.
  module HasOne
    #: () -> void
    def handle_dependency
      return super unless %i[destroy destroy_async].include?(options[:dependent])

      child = load_target
      return unless child && options[:dependent] == :destroy

      child.destroyed_by_association = reflection
      throw :abort unless Paranoia.destroys?(child)
    end
  end

  module BelongsTo
    #: () -> void
    def handle_dependency
      return super unless options[:dependent] == :destroy

      parent = load_target
      raise ActiveRecord::Rollback if parent && !Paranoia.destroys?(parent)
    end
  end

  # So a polymorphic `has_one` leaves its type behind.
  module Reflection
    #: () -> Hash[String, nil]
    def nullified = has_one? ? { foreign_key => nil } : super
  end

  #: (untyped) -> bool
  def self.destroys?(record)
    record.destroy
    Coexec.cases(record) { |one| one.paranoid? ? one.paranoia_destroyed? : one.destroyed? }
  end

  #: () -> bool
  def paranoia_destroyed? = send(paranoia_column) != paranoia_sentinel_value
  alias deleted? paranoia_destroyed?

  #: () -> Hash[String, untyped]
  def paranoia_destroy_attributes = { paranoia_column => Coexec.time, **timestamp_attributes_with_current_time }

  #: () -> Hash[String, untyped]
  def paranoia_restore_attributes
    { paranoia_column => paranoia_sentinel_value, **timestamp_attributes_with_current_time }
  end

  #: () -> Hash[String, untyped]
  def timestamp_attributes_with_current_time = __stamped_by_touch([]).to_h { |name| [name, Coexec.time] }

  #: () -> self
  def paranoia_delete
    raise ActiveRecord::ReadOnlyRecord if readonly?

    if persisted?
      update_columns(paranoia_destroy_attributes)
    elsif !frozen?
      assign_attributes(paranoia_destroy_attributes)
    end
    self
  end
  alias delete paranoia_delete

  #: () -> untyped
  def paranoia_destroy
    Coexec.destroying(self)
    __in_transaction { |undoes| Coexec.recursive(self, self) { __stamp_with_callbacks(undoes) } } || false
  end
  alias destroy paranoia_destroy

  # Before 2.6, a callback that aborts undoes nothing.
  #: () { (bool) -> untyped } -> untyped
  def __in_transaction
    undoes = Coexec.gem_since?("paranoia", 26)
    result = nil
    __with_status { (result = yield undoes) || !undoes } && result
  end

  #: () -> untyped
  def paranoia_destroy! = paranoia_destroy || raise(ActiveRecord::RecordNotDestroyed.new(self))

  #: (bool) -> untyped
  def __stamp_with_callbacks(undoes)
    result = run_callbacks(:destroy) do
      __touch_for_attachments(Coexec.setting(self, :@__has_attachments))
      was_deleted = paranoia_destroyed?
      paranoia_delete
      __recount(:destroy) unless was_deleted
      # Before 2.6, it is the write that puts a record in the transaction.
      __done(:destroy, undoes || !new_record? || Coexec.maybe)
      __count_as_deleted
      self
    end
    (!undoes || paranoia_destroyed?) && result
  end

  # Unlike Rails, the gem loads each parent that has a counter.
  #: (Symbol) -> void
  def __recount(event)
    Coexec.setting(self, :@__counted)&.each do |each|
      send(each.name) unless event == :destroy && destroyed_by_association&.foreign_key == each.foreign_key
    end
    __count_in_parents(event)
  end

  #: (?update_destroy_attributes: bool) -> untyped
  def really_destroy!(update_destroy_attributes: true)
    __in_transaction do
      run_callbacks(:real_destroy) do
        __each_paranoid_dependent do |reflection, held|
          purge = ->(record) { record&.really_destroy!(update_destroy_attributes: update_destroy_attributes) }
          reflection.collection? ? held.with_deleted.each(&purge) : purge.call(held)
        end
        update_columns(paranoia_destroy_attributes) if update_destroy_attributes
        destroy_without_paranoia
      end
    end
  end

  # Any row may be inside a window of time, or outside it.
  #: (?Hash[Symbol, untyped]) -> self
  def restore!(options = {})
    transaction do
      run_callbacks(:restore) do
        # A window is reckoned from the row's time of deletion.
        if options[:recovery_window] && !options[:recovery_window_range]
          raise NoMethodError if paranoia_column == "deleted_at" ? deleted_at.nil? : Coexec.maybe
        end
        window = options[:recovery_window_range] || options[:recovery_window]
        __unstamp if !window || Coexec.maybe
        __restore_dependents(recursive: true, recovery_window_range: window) if options[:recursive]
        true
      end
    end
    self
  end
  alias restore restore!

  #: () -> void
  def __unstamp
    was_deleted = paranoia_destroyed?
    self[paranoia_column] = paranoia_sentinel_value
    update_columns(paranoia_restore_attributes)
    __recount(:create) if was_deleted
  end

  #: (Hash[Symbol, untyped]) -> void
  def __restore_dependents(options)
    __each_paranoid_dependent do |reflection, held|
      next held.only_deleted.each { |record| record.restore(options) } if reflection.collection?

      (held || __deleted_child(reflection))&.restore(options)
    end
    __forget_associations if self.class.reflect_on_all_associations.any? { _1.options[:dependent] == :destroy }
  end

  # Whether the association's scope counts, and which name a polymorphic key has, depends on the gem's version.
  #: (ActiveRecord::Reflection) -> untyped
  def __deleted_child(reflection)
    rows = reflection.klass.only_deleted
    rows = rows.where(reflection.foreign_key => id) unless reflection.through_reflection?
    (reflection.scope || reflection.type || reflection.through_reflection? ? rows.having : rows).take
  end

  #: () { (ActiveRecord::Reflection, untyped) -> void } -> void
  def __each_paranoid_dependent
    Coexec.cases(self.class) do |model|
      model.reflect_on_all_associations.each do |reflection|
        next unless reflection.options[:dependent] == :destroy

        held = send(reflection.name)
        is_paranoid = reflection.belongs_to? ? held&.paranoid? : reflection.klass&.paranoid?
        Coexec.recursive(self, nil) { yield reflection, held } if is_paranoid
      end
    end
  end

  # Without a lock file, the first model to use the gem shows that it is there.
  #: () -> void
  def self.patch_associations
    ActiveRecord::Association::HasOne.prepend(HasOne)
    ActiveRecord::Association::BelongsTo.prepend(BelongsTo)
    ActiveRecord::Reflection.prepend(Reflection)
  end

  patch_associations if Coexec.gem_version("paranoia")
  Coexec.writers :primitive, :really_destroy!, :really_delete, :restore!, :paranoia_destroy, :paranoia_delete
end

class ActiveRecord::Base
  #: () -> bool
  def self.paranoid? = false

  #: () -> bool
  def paranoid? = self.class.paranoid?

  #: (?column: Symbol, ?without_default_scope: bool, **untyped) -> void
  def self.acts_as_paranoid(column: :deleted_at, without_default_scope: false, **others)
    return if self < Paranoia

    Coexec.gap("an option of `acts_as_paranoid` that is not known") unless others.except(:sentinel_value).empty?
    class_attribute :paranoia_column, default: column.to_s
    class_attribute :paranoia_sentinel_value, default: others.fetch(:sentinel_value, Paranoia.default_sentinel_value)
    define_model_callbacks :restore, :real_destroy
    { really_destroyed?: :destroyed?, really_delete: :delete, destroy_without_paranoia: :destroy }
      .each { |name, original| alias_method(name, original) }
    Paranoia.patch_associations
    include Paranoia
    extend Paranoia::Query
    default_scope { paranoia_scope } unless without_default_scope
    # The rows of a model that has no callback are deleted in bulk, with no call of `destroy`.
    before_destroy { nil }
  end
end
