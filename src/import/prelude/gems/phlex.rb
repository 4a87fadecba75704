# Gems: phlex-rails
# A component is a view, and is not rendered here. Its superclass stays outside code, so any class has the macros.
class Class
  inert :register_output_helper, :register_value_helper, :register_builder_yielding_helper, gives: nil
end

module Phlex
  module Rails
    module HelperMacros; end
  end
end

Coexec.once_loaded do
  %w[HTML SVG].each { |name| Phlex.__own_constant(name)&.include(Coexec::Sealed) }
end
