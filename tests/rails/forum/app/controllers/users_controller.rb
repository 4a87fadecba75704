class UsersController < ApplicationController
  def destroy
    user = User.find(params[:id])
    user.posts.each do |post|
      post.destroy
    end
    user.destroy
    redirect_to users_path
  end
end
