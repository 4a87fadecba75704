# A seeded routes file, for the ways in which scopes, resources and their options combine.
class RandomRoutes
  NAMES = %w[posts people news photo boxes].freeze
  LIMITS = ["only: [:show, :create]", "only: []", "except: :destroy", "only: 'update'"].freeze
  SCOPE = ["module: :inner", "path: 'p/q'", "shallow: true", "shallow: false", "shallow_path: 's'",
           "path_names: { new: 'make', edit: 'change' }", "controller: 'others'"].freeze

  #: (Integer) -> void
  def initialize(seed)
    @random = Random.new(seed) #: Random
  end

  #: () -> String
  def source
    # Rails takes a controller with a leading slash only inside a module.
    "scope module: :shop do\n#{block(3, false)}\nend"
  end

  private

  #: [T] (Array[T]) -> T
  def among(items)
    items.sample(random: @random)
  end

  #: (String, Array[String]) -> String
  def arguments(first, choices)
    chosen = choices.sample(@random.rand(3), random: @random).uniq { |option| option.split(":").first }
    [first, *chosen].join(", ")
  end

  #: (Integer, bool) -> String
  def block(depth, in_resource)
    Array.new(@random.rand(1..3)) { statement(depth, in_resource) }.join("\n")
  end

  #: (Integer, bool) -> String
  def statement(depth, in_resource)
    return route(in_resource) if depth.zero?

    head, inner = among([resource, resource, scope(in_resource), in_resource ? part : resource])
    "#{head} do\n#{block(depth - 1, inner)}\nend\n#{route(in_resource)}"
  end

  #: () -> [String, bool]
  def resource
    choices = SCOPE + LIMITS + ["param: :slug", "as: 'items'", "path: ''", "controller: '/top'"]
    ["#{among(%w[resources resources resource])} #{arguments(":#{among(NAMES)}", choices)}", true]
  end

  #: (bool) -> [String, bool]
  def scope(in_resource)
    among([
            ["scope #{arguments("'(:locale)'", SCOPE.grep_v(/\Apath:/) + LIMITS)}", in_resource],
            ["scope #{among(SCOPE)}", in_resource],
            ["namespace #{arguments(":admin", SCOPE + ["path: nil"])}", false],
            ["shallow", in_resource],
            ["controller :pages", in_resource]
          ])
  end

  #: () -> [String, bool]
  def part
    [among(%w[member collection new nested]), false]
  end

  #: (bool) -> String
  def route(in_resource)
    anywhere = ["get 'a/b-c'", "get :bare", "put 'bare', action: :other",
                "post 'x/:id', to: 'xs#go'", "put 'y' => '/ys#go', as: nil", "root 'home#show', as: nil"]
    inside = ["get :preview", "post 'send-off', on: :member", "delete :destroy, on: :collection",
              "patch :edit, on: :new", "get 'z' => :zed", "get :show, path: 'look', action: :peek"]
    among(in_resource ? anywhere + inside : anywhere)
  end
end
