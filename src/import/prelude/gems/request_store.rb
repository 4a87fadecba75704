# Gems: request_store
# A hash that each request starts afresh.
module RequestStore
  class << self
    #: () -> Hash[untyped, untyped]
    def store = Coexec.booting? ? {} : $__request_store ||= {}

    #: (Hash[untyped, untyped]) -> void
    def store=(pairs)
      $__request_store = pairs
    end

    #: () -> void
    def clear! = self.store = {}

    #: (untyped) { () -> untyped } -> untyped
    def fetch(key) = store.key?(key) ? store[key] : store[key] = yield

    { :[] => :[], :[]= => :[]=, read: :[], write: :[]=, exist?: :key?, delete: :delete }.each do |name, own|
      define_method(name) { |*arguments| store.send(own, *arguments) }
    end
  end
end
