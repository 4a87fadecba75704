# Gems: acts_as_commentable
module ActsAsCommentable
  module Comment
    #: (Class) -> void
    def self.included(base)
      %i[in_order recent].each { |name| base.scope(name, -> { all }) }
      %i[find_comments_by_user find_comments_for_commentable].each { |name| base.scope(name, ->(*) { having }) }
    end

    inert :is_comment_type?, gives: :maybe
  end
end

class ActiveRecord::Base
  #: (*Symbol, **untyped) -> void
  def self.acts_as_commentable(*roles, **options)
    shared = { as: :commentable, dependent: :destroy }
    return has_many(:comments, **shared, **options) if roles.empty?

    shared[:class_name] = "Comment"
    roles.flatten.each do |role|
      assign = ->(_owner, comment) { comment.role = role.to_s }
      has_many :"#{role}_comments", -> { where(role: role.to_s) }, **shared, before_add: assign
    end
    has_many :all_comments, **shared, **options
  end
end
