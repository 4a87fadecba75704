# Drawn by `forms.rb`.
resources :shifts do
  post :swap, on: :member
end
