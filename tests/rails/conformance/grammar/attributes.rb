# frozen_string_literal: true

module Conformance
  # Hashes of attributes, written out or permitted from a request.
  module Attributes
    # With `raw`, only what a column can take: ids, and no records.
    def changes(model, raw: false)
      parts = model.columns + (raw ? model.plain_keys : model.keys)
      several(parts, 1..(chance(25) ? 2 : 1)).to_h { |part| setting(part, raw:) }
    end

    # Mostly enough for a valid row. `given` is a key that an association fills.
    def initial(model, given: nil, raw: false)
      parts = (model.columns + model.keys - [given]).select { |part| chance(part.needed? ? 96 : 35) }
      parts.each_with_object(natural_key(model)) do |part, all|
        next all.merge!(raw_polymorphic(part)) if raw && part.is_a?(Key) && part.polymorphic

        all.store(*setting(part, raw:, filled: true))
      end
    end

    def form(model, creating:, given: nil, nested: true)
      parts = (model.columns + model.plain_keys - [given]).select { |part| chance(creating && part.needed? ? 97 : 45) }
      fields = (parts.presence || [pick(model.columns)]).to_h do |part|
        part.is_a?(Key) ? [part.column, Type.new(:id, part.target)] : [part.name, Type.new(part.type)]
      end
      model.associations.each { |association| fields.merge!(form_fields(association)) } if nested
      Form.new(fields, false)
    end

    def permitted(form)
      plain, compound = form.fields.partition { |_, type| type.is_a?(Type) && type.kind != :ids }
      list(plain.map { |name, _| ":#{name}" },
           compound.map { |name, type| "#{name}: [#{permitted(type) if type.is_a?(Form)}]" })
    end

    private

    def natural_key(model)
      return {} unless model.natural? && chance(60)

      given = input(model.primary_key, Type.new(:fresh)) if chance(50)
      { model.primary_key => given || 'SecureRandom.hex' }
    end

    def setting(part, raw:, filled: false)
      return [part.name, value(part)] if part.is_a?(Column)
      return [raw || (!part.polymorphic && chance(50)) ? part.column : part.name, 'nil'] if !filled && chance(22)

      target = pick(part.targets)
      return [part.column, id_of(target) || call(record(target), 'id')] if raw || (!part.polymorphic && chance(35))
      return [part.name, "#{target.name}.new(#{pairs(initial(target))})"] if new_parent?(part, target)

      [part.name, record(target).code]
    end

    def new_parent?(key, target) = @scope.free? && key.name != 'parent' && target.keys.empty? && chance(10)

    def raw_polymorphic(key)
      target = pick(key.targets)
      { key.type_column => target.name.inspect, key.column => call(record(target), 'id') }
    end

    def form_fields(association)
      target = association.target
      if association.nested && chance(80)
        inner = form(target, creating: true, given: association.key, nested: false).fields
        inner = inner.merge('id' => Type.new(:id, target, association), '_destroy' => Type.new(:boolean))
        { "#{association.name}_attributes" => Form.new(inner, association.many?) }
      elsif association.many? && !association.read_only && chance(15)
        { association.ids => Type.new(:ids, target) }
      else
        {}
      end
    end

    def permit(model, **settings)
      shape = form(model, **settings)
      name = @scope.inputs.key?(model.singular) ? fresh(model.singular) : model.singular
      @scope.inputs[name] = shape
      part = chance(85) ? "require(:#{name})" : "fetch(:#{name}, {})"
      code = "params.#{part}.#{chance(5) ? 'permit!' : "permit(#{permitted(shape)})"}"
      code = filtered(code, spelling.pick(shape.fields.keys)) if spelling.chance(10)
      chance(15) ? "#{code}.merge(#{pairs(changes(model))})" : code
    end

    def filtered(code, key)
      code + spelling.one_of(".except(:#{key})", ".slice(:#{key})", ".reject { |key, _| key == '#{key}' }",
                             ".select { |key, _| %w[#{key}].include?(key) }", '.select { |_, value| value.present? }')
    end

    # Only a form of plain columns can be written without callbacks.
    def updating(method, form)
      is_plain = !form.match?(/: \[|\.merge/)
      is_plain && spelling.chance(8) ? "update_columns(#{form}.to_h)" : "#{method}(#{form})"
    end

    # The arguments of `new` or `create`.
    def construction(model, given: nil)
      return permit(model, creating: true, given:) if @scope.inputs && chance(25)

      nested = pick(model.associations.select(&:nested)) if @scope.free? && chance(30)
      attributes = initial(model, given:)
      if nested
        child = "{ #{pairs(initial(nested.target, given: nested.key))} }"
        attributes["#{nested.name}_attributes"] = nested.many? ? "[#{child}]" : child
      end
      pairs(attributes)
    end

    def submit_form
      return unless @scope.inputs

      row = record
      return call(row, updating("update#{bang}", permit(row.model, creating: false))) if chance(70)

      with_record(row) { |held| lines("#{held}.assign_attributes(#{permit(row.model, creating: false)})", save(held)) }
    end
  end
end
