class FlowsController < ApplicationController
  before_action :set_user
  before_action :require_no_posts, only: :filtered

  def filtered
    @user.destroy
  end

  # Breaks `Post.user.resolves`.
  def unfiltered
    @user.destroy
  end

  def condition
    @user.destroy if @user.posts.empty?
  end

  # Breaks `Post.user.resolves`.
  def wrong_condition
    @user.destroy unless @user.posts.exists?(published: true)
  end

  def unknown_condition
    @user.close! if params[:confirm] == "yes"
  end

  # Breaks `Post.user.resolves`.
  def unknown_condition_on_cleanup
    @user.posts.destroy_all if params[:purge]
    @user.destroy
  end

  def early_return
    return head :conflict if @user.posts.any?

    @user.destroy
  end

  # Breaks `Post.user.resolves`.
  def forgotten_return
    head :conflict if @user.posts.any?
    @user.destroy
  end

  def raise_first
    raise ArgumentError, "has posts" if @user.posts.exists?

    @user.destroy
  end

  # Outside a transaction, raising undoes nothing.
  # Breaks `Post.user.resolves`.
  def raise_too_late
    has_posts = @user.posts.exists?
    @user.destroy
    raise ArgumentError, "has posts" if has_posts
  end

  def rollback
    has_posts = @user.posts.exists?
    User.transaction do
      @user.destroy
      raise ActiveRecord::Rollback if has_posts
    end
  end

  # The action goes on after a rollback.
  # Breaks `Post.user.resolves`.
  def write_after_rollback
    User.transaction do
      @user.posts.destroy_all
      raise ActiveRecord::Rollback if params[:dry_run]
    end
    @user.destroy
  end

  def guard_by_detect
    found = %w[Post].detect { |name| name.constantize.where(user_id: @user.id).exists? }
    @user.destroy if found.nil?
  end

  # Breaks `Post.user.resolves`.
  def guard_by_detect_of_too_little
    found = %w[Post].detect { |name| name.constantize.drafts.where(user_id: @user.id).exists? }
    @user.destroy if found.nil?
  end

  def guard_in_sql
    @user.destroy unless Post.where("user_id = ?", @user.id).exists?
  end

  # Breaks `Post.user.resolves`.
  def guard_in_sql_reversed
    @user.destroy unless Post.where("user_id != ?", @user.id).exists?
  end

  private

  def set_user
    @user = User.find(params[:id])
  end

  def require_no_posts
    redirect_to @user if @user.posts.any?
  end
end
