# Gems: awesome_nested_set
# The left and right bounds are taken to agree with the keys to the parents, which are followed.
module Coexec::NestedSet
  OPTIONS = %i[parent_column left_column right_column depth_column order_column scope dependent counter_cache touch
               before_add after_add before_remove after_remove].freeze

  attr_accessor :skip_before_destroy

  #: () -> ActiveRecord::Relation
  def descendants = __among { __below }.__without(self)

  #: () -> ActiveRecord::Relation
  def self_and_descendants = __among { Coexec.union(__row, __below) }

  #: () -> ActiveRecord::Relation
  def leaves = descendants.having

  #: () -> ActiveRecord::Relation
  def self_and_ancestors = self.class.base_class.default_scoped.having

  #: () -> ActiveRecord::Relation
  def ancestors = self_and_ancestors.__without(self)

  #: () -> ActiveRecord::Relation
  def self_and_siblings = self_and_ancestors.where(parent_column_name => self[parent_column_name])

  #: () -> ActiveRecord::Relation
  def siblings = self_and_siblings.__without(self)

  #: () -> ActiveRecord::Base?
  def left_sibling = siblings.take
  alias right_sibling left_sibling

  #: () -> ActiveRecord::Base?
  def root = root? ? self : ancestors.find_by(parent_column_name => nil)

  #: () -> bool
  def root? = self[parent_column_name].nil?

  #: () -> bool
  def child? = !root?

  #: () -> bool
  def leaf? = persisted? && !self.class.base_class.unscoped.exists?(parent_column_name => id)

  #: () -> void
  def move_to_root = __move { nil }

  #: (untyped, *untyped) -> void
  def move_to_child_of(node, *) = node == :root ? move_to_root : __move { __node(node).id }
  alias move_to_child_with_index move_to_child_of

  #: (untyped) -> void
  def move_to_left_of(node) = __move { __node(node)[parent_column_name] }
  alias move_to_right_of move_to_left_of

  #: () -> void
  def move_left = move_to_left_of(left_sibling)
  alias move_right move_left

  inert :is_ancestor_of?, :is_or_is_ancestor_of?, :is_descendant_of?, :is_or_is_descendant_of?, :move_possible?,
        :same_scope?, gives: :maybe
  inert :level, :left, :right, gives: :number

  #: () -> untyped
  def __below = Coexec.below(__row, Coexec.classes(self).first.base_class, parent_column_name)

  #: () { () -> untyped } -> ActiveRecord::Relation
  def __among(&rows) = self.class.base_class.default_scoped.__with(ActiveRecord::Conditions::Among.new(&rows))

  #: (untyped) -> ActiveRecord::Base
  def __node(node) = self.class.base_class.unscoped.find(node.is_a?(ActiveRecord::Base) ? node.id : node)

  # The block gives the new parent's id. A move into its own subtree, or to another scope, raises.
  #: () { () -> untyped } -> void
  def __move
    raise ActiveRecord::ActiveRecordError if new_record? || Coexec.maybe

    run_callbacks(:move) { transaction { update_columns(parent_column_name => yield) }.then { true } }
  end

  #: (Symbol) -> void
  def __prune(how)
    return if skip_before_destroy || new_record?

    case how
    when :destroy then descendants.each { |node| node.tap { node.skip_before_destroy = true }.destroy }
    when :restrict_with_exception then raise ActiveRecord::DeleteRestrictionError unless leaf?
    when :restrict_with_error then errors.add && throw(:abort) unless leaf?
    when :nullify then descendants.update_all(parent_column_name => nil)
    else descendants.delete_all
    end
    reload if Coexec.some?(__row)
  end

  Coexec.writers :primitive, :move_to_root, :move_to_child_of, :move_to_child_with_index, :move_to_left_of,
                 :move_to_right_of, :move_left, :move_right
end

class ActiveRecord::Base
  #: (**untyped) -> void
  def self.acts_as_nested_set(**options)
    others = options.keys - Coexec::NestedSet::OPTIONS
    Coexec.gap("an option of `acts_as_nested_set` that is not followed") unless others.empty?
    include Coexec::NestedSet
    key = (options[:parent_column] || :parent_id).to_s
    class_attribute :parent_column_name, default: key
    shared = { class_name: base_class.name, foreign_key: key }
    belongs_to :parent, **shared, optional: true, **options.slice(:counter_cache, :touch)
    hooks = options.slice(:before_add, :after_add, :before_remove, :after_remove)
    has_many :children, **shared, inverse_of: :parent, **hooks
    scope :roots, -> { where(key => nil) }
    scope :leaves, -> { having }
    define_singleton_method(:root) { roots.take }
    define_model_callbacks :move
    bounds = [options[:left_column] || :lft, options[:right_column] || :rgt, options[:depth_column] || :depth]
    before_create { bounds.each { |name| self[name] = Coexec.number if has_attribute?(name) } }
    after_save { self[key] ? move_to_child_of(self[key]) : move_to_root if saved_change_to_attribute?(key) }
    before_destroy { __prune(options[:dependent]) }
  end
end
