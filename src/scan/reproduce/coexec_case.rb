# What the tests that `coexec scan --reproduce` writes have in common. Each is rolled back.
require "minitest/autorun"

class CoexecCase < Minitest::Test
  #: () -> void
  def setup
    raise "run this with RAILS_ENV=test" if defined?(Rails.env) && Rails.application && !Rails.env.test?

    # So that the action's own transactions commit as far as their callbacks can tell.
    connection.begin_transaction(joinable: false)
  end

  #: () -> void
  def teardown
    connection.rollback_transaction while connection.open_transactions.positive?
  end

  private

  #: () -> untyped
  def connection = @connection ||= ActiveRecord::Base.connection

  # Stores rows as they are, with no validation or callback, and in any order.
  #: (*[Class, Hash[String, untyped]]) -> void
  def given(*rows)
    connection.execute("PRAGMA defer_foreign_keys = ON") if connection.adapter_name == "SQLite"
    connection.disable_referential_integrity do
      rows.each { |model, columns| model.unscoped.insert_all!([columns]) }
    end
    connection.execute("PRAGMA defer_foreign_keys = OFF") if connection.adapter_name == "SQLite"
  end

  # Runs an action with its filters, and with no middleware.
  #: (Class, String, String, ?params: Hash[String, untyped], ?session: Hash[String, untyped], **untyped) -> void
  def request(controller, action, verb, params: {}, session: {}, **jars)
    require "action_controller/test_case"
    application = Rails.application if defined?(Rails.application)
    env = (application&.env_config || {}).merge(Rack::MockRequest.env_for("/", method: verb))
    request = ActionDispatch::Request.new(env)
    request.path_parameters = { controller: controller.controller_path, action:, **nested(params).symbolize_keys }
    request.session = ActionController::TestSession.new(session)
    jars.each do |name, cookies|
      jar = name == :cookies ? request.cookie_jar : request.cookie_jar.public_send(name)
      cookies.each { |key, value| jar[key] = value }
    end
    controller.dispatch(action, request, controller.make_response!(request))
  end

  # From `{ "post.title" => "x" }` to `{ "post" => { "title" => "x" } }`.
  #: (Hash[String, untyped]) -> Hash[String, untyped]
  def nested(params)
    params.reduce({}) do |all, (path, value)|
      all.deep_merge(path.split(".").reverse.reduce(value) { |inner, key| { key => inner } })
    end
  end

  # What the action raises, if anything. What it had committed by then stays.
  #: () { () -> void } -> StandardError?
  def attempt
    yield
    nil
  rescue StandardError => e
    warn "#{self.class}: the action raised #{e.class}: #{e.message.lines.first}"
    e
  end

  #: (String, String) { () -> void } -> void
  def assert_no_new_rows(sql, message, &)
    before = connection.select_rows(sql).size
    attempt(&)
    assert_operator connection.select_rows(sql).size, :<=, before, message
  end

  #: (Class, String) { () -> void } -> void
  def refute_raises(kind, message, &)
    refute_kind_of kind, attempt(&), message
  end

  # For an error of any class, which a line of this file raises.
  #: (String, String) { () -> void } -> void
  def refute_raises_in(file, message, &)
    error = attempt(&)
    is_it = error.is_a?(ActiveRecord::DeleteRestrictionError) || error&.backtrace&.any? { _1.include?("#{file}:") }
    refute is_it, message
  end
end
