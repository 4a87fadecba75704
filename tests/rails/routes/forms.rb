# Every way to write a route.
root "home#show"
root to: "home#other", as: :other, constraints: ->(request) { request.local? }
get "about" => "pages#about"
get "/terms", to: "pages#terms"
get "help/getting-started"
get "/admin/reports/daily(.:format)"
get "status", controller: "health", action: "show"
get "ping" => "health", action: :ping
post "hooks/:token", to: "hooks#create", token: /\w+/
put "a", "b", controller: :letters
options "cors", to: "cors#allow"
match "search", to: "search#run", via: [:get, "post"]
match "anything" => "pages#anything", via: :all
match "legacy/:action(/:id)", controller: "legacy", via: :get
match ":controller(/:action(/:id))", via: [:get, :post]
get "logs/:action_id/:controller_name", to: "logs#show"
get "files/*path", to: "files#show", format: false
get "old", to: redirect("/new")
get "older" => redirect { |_params, _request| "/new" }
get "up", to: ->(_env) { [200, {}, []] }
mount ->(_env) { [200, {}, []] }, at: "/rack"
direct(:homepage) { raise "a helper's block is not run" }
resolve("Basket") { raise "a helper's block is not run" }

controller :sessions do
  get "login" => :new
  post :authenticate_user
  delete "log-out"
end

scope controller: :feeds, action: :show, via: :get do
  match "rss"
  match "atom"
end
scope(to: "pages#blank") { get "blank" }
scope "v1", "beta", module: "api/v1", only: [:index, :show] do
  resources :tokens
  resources :keys, except: :index
  resource :quota
end

constraints subdomain: "api" do
  defaults format: :json do
    namespace :api, path: nil do
      root "welcome#index"
      get "outside", to: "/pages#outside"
      namespace(:v2, module: "second") { resources :users, :teams, only: :destroy }
    end
  end
end

concern :commentable do |options|
  resources :comments, options.merge(only: :create)
end
concern :taggable, ->(mapper, _options) { mapper.resources :tags, only: :index }
resources :articles, concerns: [:commentable, :taggable], id: /\d+/
resource :profile do
  concerns :commentable, module: :profiles
  get :avatar
end

with_options controller: "wizard", only: :show do
  get "step-one"
  resource :summary
end
with_options(to: "pages#static") do |static|
  static.get "imprint"
  get "contact/form"
end

namespace(:webhooks) { post "stripe" }
namespace(:staff) { draw :staff }
