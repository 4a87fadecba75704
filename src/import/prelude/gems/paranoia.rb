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

  # Rails gives up if the child is not `destroyed?`, which a paranoid one never is.
  module HasOne
    #: () -> void
    def handle_dependency
      return super unless options[:dependent] == :destroy && klass.paranoid?

      child = load_target
      return unless child

      child.destroyed_by_association = reflection
      child.destroy
      throw :abort unless child.paranoia_destroyed?
    end
  end

  #: () -> bool
  def paranoia_destroyed? = send(paranoia_column) != paranoia_sentinel_value
  alias deleted? paranoia_destroyed?

  #: () -> bool
  def really_destroyed? = destroyed?

  #: () -> untyped
  def really_delete = ActiveRecord::Persistence.__invoke(self, :delete)

  #: () -> untyped
  def destroy_without_paranoia = ActiveRecord::Persistence.__invoke(self, :destroy)

  #: () -> Hash[String, untyped]
  def paranoia_destroy_attributes = { paranoia_column => Coexec.time }

  #: () -> Hash[String, untyped]
  def paranoia_restore_attributes = { paranoia_column => paranoia_sentinel_value }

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
    __with_status { Coexec.recursive(self, self) { __stamp_with_callbacks } } || false
  end
  alias destroy paranoia_destroy

  #: () -> untyped
  def paranoia_destroy! = paranoia_destroy || raise(ActiveRecord::RecordNotDestroyed.new(self))

  #: () -> untyped
  def __stamp_with_callbacks
    result = run_callbacks(:destroy) do
      paranoia_delete
      __count_in_parents(:destroy)
      __done(:destroy)
      self
    end
    paranoia_destroyed? && result
  end

  #: (?update_destroy_attributes: bool) -> untyped
  def really_destroy!(update_destroy_attributes: true)
    __with_status do
      run_callbacks(:real_destroy) do
        __each_paranoid_dependent do |reflection, held|
          reflection.collection? ? held.with_deleted.each(&:really_destroy!) : held&.really_destroy!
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
        __unstamp if !(options[:recovery_window] || options[:recovery_window_range]) || Coexec.maybe
        __restore_dependents(options) if options[:recursive]
        true
      end
    end
    self
  end
  alias restore restore!

  #: () -> void
  def __unstamp
    self[paranoia_column] = paranoia_sentinel_value
    update_columns(paranoia_restore_attributes)
    __count_in_parents(:create)
  end

  #: (Hash[Symbol, untyped]) -> void
  def __restore_dependents(options)
    __each_paranoid_dependent do |reflection, held|
      next held.only_deleted.each { |record| record.restore(options) } if reflection.collection?

      (held || association(reflection.name).scope.only_deleted.take)&.restore(options)
    end
    __forget_associations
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

  ActiveRecord::Association::HasOne.prepend(HasOne)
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
    include Paranoia
    extend Paranoia::Query
    default_scope { paranoia_scope } unless without_default_scope
    # The rows of a model that has no callback are deleted in bulk, with no call of `destroy`.
    before_destroy { nil }
  end
end
