class WritesController < ApplicationController
  def create
    Tag.create(name: params[:name])
  end

  # Breaks `Subscription.tag+reader.unique_index`.
  def create_against_index
    Subscription.create(tag: Tag.find(params[:tag_id]), reader: Reader.find(params[:id]))
  end

  def create_through_association
    User.find(params[:id]).posts.create!(title: params[:title])
  end

  def find_or_create
    Subscription.find_or_create_by(tag: Tag.find(params[:tag_id]), reader: Reader.find(params[:id]))
  end

  # Breaks `Subscription.tag+reader.unique_index`.
  def find_or_create_by_too_much
    tag = Tag.find(params[:tag_id])
    Subscription.find_or_create_by(tag: tag, reader: Reader.find(params[:id]), daily: true)
  end

  def new_and_save
    post = Post.new(params.require(:post).permit(:title))
    post.user = User.find(params[:user_id])
    if post.save
      redirect_to post
    else
      render :new
    end
  end

  # Breaks `Post.user.required`.
  def new_and_save_unvalidated
    post = Post.new(title: "Untitled")
    post.save(validate: false)
  end

  def update
    Tag.find(params[:id]).update(name: params[:name])
  end

  # Breaks `Tag.name.unique`.
  def update_attribute
    Tag.find(params[:id]).update_attribute(:name, params[:name])
  end

  def compute
    post = Post.find(params[:id])
    post.update_column(:title, (post.created_at - Time.now).round)
  end

  def tidy
    post = Post.find(params[:id])
    post.update_column(:title, post.title.downcase.strip)
  end

  # A name may be blank.
  # Breaks `Post.title.required`.
  def tidy_blank
    Post.find(params[:id]).update_column(:title, Tag.find(params[:tag_id]).name.strip)
  end

  # Two names may differ only in case.
  # Breaks `Tag.name.unique`.
  def tidy_unvalidated
    tag = Tag.find(params[:id])
    tag.update_column(:name, tag.name.downcase)
  end

  def update_all
    heir = User.find(params[:heir_id])
    User.find(params[:id]).posts.update_all(user_id: heir.id)
  end

  # Breaks `Post.title.required`.
  def update_all_to_nil
    Post.drafts.update_all(title: nil)
  end

  def assign
    post = Post.find(params[:id])
    post.user = nil
    post.save
  end

  # Breaks `Post.user.required`.
  def assign_unvalidated
    post = Post.find(params[:id])
    post.user = nil
    post.save!(validate: false)
  end

  def append
    User.find(params[:user_id]).posts << Post.find(params[:id])
  end

  # Breaks `Post.user.required`.
  def remove
    user = User.find(params[:user_id])
    user.posts.delete(user.posts.find(params[:id]))
  end
end
