# Gems: ancestry
# The tree is in a string, which is not followed: any rows may be a record's relatives.
module Ancestry
  class AncestryException < RuntimeError; end

  extend Coexec::Quiet

  OPTIONS = %i[ancestry_column orphan_strategy cache_depth depth_cache_column touch counter_cache primary_key_format
               update_strategy ancestry_format].freeze

  module Tree
    %i[ancestors descendants indirects].each { |name| define_method(name) { |*| __relatives.__without(self) } }
    %i[path subtree].each { |name| define_method(name) { |*| __relatives } }

    { ancestor: :ancestors, child: :children, descendant: :descendants, indirect: :indirects, path: :path,
      sibling: :siblings, subtree: :subtree }.each do |one, name|
      define_method("#{one}_ids") { |*| send(name).ids }
    end

    #: () -> ActiveRecord::Relation
    def children = descendants.create_with(ancestry_column => Coexec.text)

    #: () -> ActiveRecord::Relation
    def siblings = __relatives.create_with(ancestry_column => self[ancestry_column])

    #: () -> ActiveRecord::Base?
    def parent = defined?(@__parent) && Coexec.maybe ? @__parent : __others.take

    #: (ActiveRecord::Base?) -> void
    def parent=(record)
      @__parent = record
      self[ancestry_column] = record ? Coexec.text : __root_path
    end

    #: () -> untyped
    def parent_id = parent&.id

    #: (untyped) -> void
    def parent_id=(id)
      self.parent = (self.class.base_class.unscoped.find(id) if id.present?)
    end

    #: () -> ActiveRecord::Base
    def root = __others.take || self

    #: () -> untyped
    def root_id = root.id

    #: () { () -> untyped } -> untyped
    def without_ancestry_callbacks
      @__is_alone = true
      yield
    ensure
      @__is_alone = false
    end

    inert :root?, :is_root?, :has_parent?, :ancestors?, :has_children?, :children?, :is_childless?, :childless?,
          :has_siblings?, :siblings?, :is_only_child?, :only_child?, :ancestor_of?, :descendant_of?, :parent_of?,
          :child_of?, :root_of?, :sibling_of?, :indirect_of?, :in_subtree_of?, gives: :maybe
    inert :depth, gives: :number

    #: () -> ActiveRecord::Relation
    def __relatives = self.class.base_class.all.having

    #: () -> ActiveRecord::Relation
    def __others = self.class.base_class.unscoped.__without(self).having

    # One of the formats has a slash where the other has NULL.
    #: () -> String?
    def __root_path = (Coexec.text if Coexec.not_null?(self, ancestry_column) || Coexec.maybe)

    #: () { (ActiveRecord::Base) -> void } -> void
    def __each_relative
      __others.each { |other| other.without_ancestry_callbacks { yield other } } unless @__is_alone
    end

    # Each is saved with its callbacks, and without its validations.
    #: () -> void
    def __move_descendants = __each_relative { |other| other.update_attribute(ancestry_column, other.__root_path) }

    #: (Array[String]) -> void
    def __recount_tree(columns)
      model = self.class.base_class
      columns.each { |name| model.unscoped.having.update_counters(name => 1) if Coexec.kept?(model, name) }
    end

    #: (Symbol) -> void
    def __leave_tree(strategy)
      case strategy
      when :destroy then __each_relative(&:destroy)
      when :rootify, :adopt then __move_descendants
      when :restrict then raise AncestryException if !@__is_alone && Coexec.maybe
      when :none then nil
      else send("apply_orphan_strategy_#{strategy}")
      end
    end
  end
end

class ActiveRecord::Base
  #: (**untyped) -> void
  def self.has_ancestry(**options)
    Coexec.gap("an option of `has_ancestry` that is not followed") unless (options.keys - Ancestry::OPTIONS).empty?
    include Ancestry::Tree
    class_attribute :ancestry_column, default: (options[:ancestry_column] || :ancestry).to_s
    %i[roots ancestors_of children_of descendants_of indirects_of subtree_of siblings_of path_of before_depth to_depth
       at_depth from_depth after_depth].each { |name| scope(name, ->(*) { having }) }
    scope :ordered_by_ancestry, ->(*) { all }
    before_create { self[ancestry_column] ||= __root_path }
    validate { errors.add if attribute_changed?(ancestry_column) && Coexec.maybe }
    after_update { __move_descendants if saved_change_to_attribute?(ancestry_column) }
    before_destroy { __leave_tree((options[:orphan_strategy] || :destroy).to_sym) if persisted? }
    cached = [(options[:depth_cache_column] || "ancestry_depth" if options[:cache_depth]), options[:cache_depth],
              ("children_count" if options[:counter_cache]), options[:counter_cache]].grep_v(true).compact.map(&:to_s)
    %i[save destroy].each { |event| set_callback(event, :after, prepend: true) { __recount_tree(cached) } }
    return unless options[:touch]

    %i[save destroy touch].each { |event| set_callback(event, :after, prepend: true) { __each_relative(&:touch) } }
  end
end
