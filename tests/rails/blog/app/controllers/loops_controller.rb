class LoopsController < ApplicationController
  before_action { @user = User.find(params[:id]) }

  def each_post
    @user.posts.each(&:destroy)
    @user.destroy
  end

  # Breaks `Post.user.resolves`.
  def each_draft
    @user.posts.each do |post|
      next if post.published?

      post.destroy
    end
    @user.destroy
  end

  def find_each
    heir = User.find(params[:heir_id])
    return if heir == @user

    @user.posts.find_each { |post| post.update_attribute(:user, heir) }
    @user.destroy
  end

  # Breaks `Post.user.resolves`.
  def find_each_with_any_heir
    heir = User.find(params[:heir_id])
    @user.posts.find_each { |post| post.update_attribute(:user, heir) }
    @user.destroy
  end

  def nested
    @user.posts.each do |post|
      post.comments.each { |comment| comment.delete }
      post.delete
    end
  end

  # Breaks `Comment.post.resolves`.
  def not_nested
    @user.posts.each { |post| post.delete }
  end
end
