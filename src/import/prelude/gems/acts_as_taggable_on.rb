# Gems: acts-as-taggable-on
# Names are not followed: a record whose list has been used may lose any of its tags, and gain any.
module ActsAsTaggableOn
  extend Coexec::Quiet

  singleton_class.attr_accessor :remove_unused_tags

  #: () { (singleton(ActsAsTaggableOn)) -> void } -> void
  def self.setup = yield(self)

  Coexec.gem_model("ActsAsTaggableOn::Tag", "tags") do
    has_many :taggings, dependent: :destroy, class_name: "ActsAsTaggableOn::Tagging", foreign_key: :tag_id
    %i[named named_any named_like named_like_any most_used least_used for_context].each do |name|
      scope(name, ->(*) { having })
    end
  end

  Coexec.gem_model("ActsAsTaggableOn::Tagging", "taggings") do
    belongs_to :tag, required: true, class_name: "ActsAsTaggableOn::Tag"
    belongs_to :taggable, polymorphic: true, optional: true
    belongs_to :tagger, polymorphic: true, optional: true if Coexec.schema_has?("taggings", "tagger_id")
    after_destroy { tag.destroy if tag.reload.taggings.none? } if ActsAsTaggableOn.remove_unused_tags
  end

  Coexec.writers :leading_back, :taggable, :tagger

  module Taggable
    # Whoever holds a list may change it.
    #: (*untyped) -> untyped
    def tag_list_on(*) = (@__has_tag_list = true) && Coexec.apart
    alias set_tag_list_on tag_list_on

    #: (ActiveRecord::Base, *untyped) -> untyped
    def set_owner_tag_list_on(tagger, *) = (@__tagger = tagger).then { tag_list_on }

    inert :tag_counts_on, :all_tags_list, :all_tags_list_on, :owner_tags_on, gives: :apart

    #: (untyped) -> untyped
    def tags_on(_context) = base_tags.having

    #: () -> Array[String]
    def __tag_lists = tag_types.map { |context| "#{context.to_s.singularize}_list" }

    #: () -> void
    def __cache_tags
      __tag_lists.each { |list| self["cached_#{list}"] = Coexec.string if has_attribute?("cached_#{list}") }
    end

    #: () -> void
    def __save_tags
      taggings.having.destroy_all
      Coexec.any_times do
        tag = Tag.all.having.take || Tag.create!(name: Coexec.text)
        taggings.create!(tag: tag, context: Coexec.text, **(@__tagger && Coexec.maybe ? { tagger: @__tagger } : {}))
      end
    end
  end

  module Tagger
    #: (ActiveRecord::Base, ?skip_save: bool, **untyped) -> boolish
    def tag(taggable, skip_save: false, **)
      taggable.set_owner_tag_list_on(self)
      taggable.save unless skip_save
    end
  end
end

class ActiveRecord::Base
  class << self
    #: () -> void
    def acts_as_taggable = acts_as_taggable_on(:tags)
    alias acts_as_ordered_taggable acts_as_taggable

    #: (*Symbol) -> void
    def acts_as_taggable_on(*contexts)
      __become_taggable unless self < ActsAsTaggableOn::Taggable
      self.tag_types += contexts.flatten
      holder = Coexec.own_module
      include holder
      contexts.flatten.each do |context|
        one = context.to_s.singularize
        links = :"#{one}_taggings"
        has_many links, -> { where(context: context.to_s) }, as: :taggable, class_name: "ActsAsTaggableOn::Tagging"
        has_many context.to_sym, through: links, source: :tag, class_name: "ActsAsTaggableOn::Tag"
        ["#{one}_list", "#{one}_list="].each { |name| holder.define_method(name) { |*| tag_list_on } }
        holder.inert "#{one}_list_changed?", "saved_change_to_#{one}_list?", "#{one}_counts"
      end
    end
    alias acts_as_ordered_taggable_on acts_as_taggable_on

    #: (?scope: Proc?, **untyped) -> void
    def acts_as_tagger(scope: nil, **own)
      include ActsAsTaggableOn::Tagger
      has_many :owned_taggings, scope, **own, as: :tagger, dependent: :destroy, class_name: "ActsAsTaggableOn::Tagging"
      has_many :owned_tags, through: :owned_taggings, source: :tag, class_name: "ActsAsTaggableOn::Tag"
    end

    #: () -> void
    def __become_taggable
      include ActsAsTaggableOn::Taggable
      class_attribute :tag_types, default: []
      has_many :taggings, as: :taggable, dependent: :destroy, class_name: "ActsAsTaggableOn::Tagging"
      has_many :base_tags, through: :taggings, source: :tag, class_name: "ActsAsTaggableOn::Tag"
      scope :tagged_with, ->(*) { having.left_joins }
      %i[tag_counts_on tag_counts all_tags tags_on].each do |name|
        define_singleton_method(name) { |*| ActsAsTaggableOn::Tag.all.having }
      end
      before_save { __cache_tags if @__has_tag_list }
      after_save { __save_tags if @__has_tag_list }
    end
  end
end
