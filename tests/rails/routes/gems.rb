# Routes that gems add. ActionPack alone can't run this file.
devise_for :users, controllers: { sessions: "people/sessions" }
namespace(:admin) { devise_for :admins, path: "staff" }
devise_scope(:user) { delete "quit", to: "people/sessions#destroy" }
authenticate(:user, ->(user) { user.admin? }) { resource :console, only: :update }
unauthenticated { root "landing#show" }
use_doorkeeper { controllers applications: "oauth_applications" }
mount_token_auth_for "User", controllers: { tokens: "auth/tokens" }
