# `enum`, and the methods and scopes that it makes.
module ActiveRecord
  module Enum
    def defined_enums = Coexec.setting(self, :@__enums) || {}

    def enum(name = nil, values = nil, **options)
      return __enum(name, values || options.except(*OPTIONS), values ? options : options.slice(*OPTIONS)) if name

      own = options.select { |key, _| key.start_with?("_") }
      options.except(*own.keys).each do |column, list|
        __enum(column, list, own.transform_keys { |key| key.to_s.delete_prefix("_").to_sym })
      end
    end

    OPTIONS = %i[prefix suffix default scopes validate instance_methods].freeze

    def __enum(name, values, options)
      name = name.to_s
      pairs = if values.is_a?(Hash)
                values
              else
                values.each_with_index.to_a.then { values.to_h { |label| [label, values.index(label)] } }
              end
      pairs = pairs.stringify_keys.with_indifferent_access
      @__enums = defined_enums.merge(name => pairs)
      define_singleton_method(name.pluralize) { pairs }
      attribute(name, default: options[:default]) if options.key?(:default)
      affixes = options.values_at(:prefix, :suffix).map { |affix| affix == true ? name : affix || nil }
      holder = Coexec.own_module
      include(holder)
      __validate_enum(holder, name) if options[:validate]
      pairs.each_key do |label|
        method = [affixes[0], label.gsub(/\W+/, "_"), affixes[1]].compact.join("_")
        __enum_member(holder, name, label, method) unless options[:instance_methods] == false
        next if options[:scopes] == false

        scope(method, -> { where(name => label) })
        scope("not_#{method}", -> { where.not(name => label) })
      end
    end

    # A label that it lacks makes the record invalid, and doesn't raise.
    def __validate_enum(holder, name)
      validate { errors.add if Coexec.maybe }
      holder.define_method("#{name}=") do |value|
        write_attribute(name, value)
      rescue ArgumentError
        write_attribute(name, nil)
      end
    end

    def __enum_member(holder, name, label, method)
      holder.define_method("#{method}?") { read_attribute(name) == label }
      holder.define_method("#{method}!") { update!(name => label) }
      Coexec.writers(:primitive, "#{method}!")
    end
  end
end
