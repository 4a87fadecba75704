# Gems: acts-as-taggable-on
module ActsAsTaggableOn
  extend Coexec::Quiet

  Coexec.gem_model("ActsAsTaggableOn::Tag", "tags") do
    has_many :taggings, dependent: :destroy, class_name: "ActsAsTaggableOn::Tagging", foreign_key: :tag_id
    %i[named named_any named_like named_like_any most_used least_used].each { |name| scope(name, ->(*) { having }) }
  end

  Coexec.gem_model("ActsAsTaggableOn::Tagging", "taggings") do
    belongs_to :tag, required: true, class_name: "ActsAsTaggableOn::Tag"
    belongs_to :taggable, polymorphic: true, optional: true
  end

  module Taggable
    def __save_tags
      taggings.having.destroy_all
      Coexec.any_times { taggings.create!(tag: Tag.having.take || Tag.create!(name: Coexec.text), context: Coexec.text) }
    end

    # Whoever holds a list may change it.
    def __tag_list = (@__has_tag_list = true) && Coexec.apart

    inert :tag_counts_on, :tags_on, :all_tags_list, gives: :apart
  end
end

class ActiveRecord::Base
  class << self
    def acts_as_taggable = acts_as_taggable_on(:tags)

    def acts_as_taggable_on(*contexts)
      contexts.flatten.each do |context|
        has_many context, through: :taggings, source: :tag, class_name: "ActsAsTaggableOn::Tag"
        ["", "="].each { |ending| define_method("#{context.to_s.singularize}_list#{ending}") { |*| __tag_list } }
      end
      return if self < ActsAsTaggableOn::Taggable

      include ActsAsTaggableOn::Taggable
      has_many :taggings, as: :taggable, dependent: :destroy, class_name: "ActsAsTaggableOn::Tagging"
      scope :tagged_with, ->(*) { having }
      singleton_class.inert :tag_counts_on, :tag_counts, :all_tags, :tags_on, gives: :apart
      after_save { __save_tags if @__has_tag_list }
    end
    alias acts_as_ordered_taggable_on acts_as_taggable_on
  end
end
