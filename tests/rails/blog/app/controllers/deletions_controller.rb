class DeletionsController < ApplicationController
  def destroy
    Post.find(params[:id]).destroy
  end

  # Breaks `Comment.post.resolves`.
  def delete
    Post.find(params[:id]).delete
  end

  def destroy_all
    Post.where(published: false).destroy_all
  end

  # Breaks `Comment.post.resolves`.
  def delete_all
    Post.where(published: false).delete_all
  end

  def delete_children_first
    post = Post.find(params[:id])
    post.comments.delete_all
    post.delete
  end

  # With no `dependent:`, an association's `delete_all` only clears the keys.
  # Breaks `Post.user.required`.
  def delete_all_of_association
    User.find(params[:id]).posts.delete_all
  end

  def where_all
    user = User.find(params[:id])
    Post.where(user_id: user.id).destroy_all
    user.destroy
  end

  # Breaks `Post.user.resolves`.
  def where_some
    user = User.find(params[:id])
    Post.where(user: user, published: false).destroy_all
    user.destroy
  end

  def unknown_query
    Post.where("created_at < ?", 1.year.ago).destroy_all
  end

  # Breaks `Post.user.resolves`.
  def unknown_query_taken_for_all
    user = User.find(params[:id])
    user.posts.where("created_at < ?", 1.year.ago).destroy_all
    user.destroy
  end

  def model_method
    User.find(params[:id]).close!
  end

  # Breaks `Post.user.resolves`.
  def model_method_with_scope
    User.find(params[:id]).close_keeping_published!
  end

  def callback
    Tag.find(params[:id]).destroy
  end

  # Breaks `Subscription.tag.resolves`.
  def callback_skipped
    Tag.find(params[:id]).delete
  end
end
