# Gems: versionist
# A version is a scope of routes, once for each way of asking for it.
class Coexec::Mapper
  #: (Hash[Symbol, untyped]) { () -> void } -> void
  def api_version(options, &block)
    options = options.symbolize_keys
    inside = { module: options[:module].underscore }
    namespace(options[:path][:value], inside, &block) if options[:path]
    scope(inside, &block) if options[:header] || options[:parameter] || options[:default]
  end
end
