# frozen_string_literal: true

module Conformance
  # Statements that write through a collection.
  module CollectionWrites
    private

    def with_proxy(&block)
      writable = ->(model) { model.associations.select { |each| each.many? && !each.read_only } }
      row = record
      row = record(pick(@domain.models.select { |model| writable[model].any? })) if writable[row.model].empty?
      choices = writable[row.model]
      association = pick(choices.select { |each| @scope.free? || (each.key && @scope.destroys?(each.target)) })
      association && with_record(row) { |owner| block.call(owner, proxy_of(owner, association)) }
    end

    def write_proxy = with_proxy { |owner, rows| proxy_write(owner, rows) }

    # Changes the rows behind a loaded association, and then goes through its cache.
    def write_loaded
      with_proxy do |owner, rows|
        behind = one_of("#{rows.model.name}.#{refinement(rows.model)}.#{relation_message(rows.model)}",
                        "#{rows.model.name}.create(#{pairs(initial(rows.model))})")
        through = attempt(proxy: 3, each: 2, owner: @scope.free? ? 2 : 0) do |form|
          case form
          when :proxy then proxy_write(owner, rows)
          when :each then "#{rows}.each(&:#{one_of('destroy', 'delete', 'save')})"
          when :owner then call(owner, 'destroy')
          end
        end
        lines("#{rows}.#{one_of('load', 'to_a', 'length')}", behind, ("#{rows}.reload" if chance(20)), through)
      end
    end

    def proxy_write(owner, rows)
      association = rows.type.association
      model = rows.model
      case weighted(add: 5, add_new: 3, remove: 5, empty: 5, replace: 3, ids: 2)
      when :add then "#{rows}#{one_of(' << %s', ' << %s', '.push(%s)', '.concat(%s)').sub('%s') { members(model) }}"
      when :add_new then "#{rows} << #{pick(model.classes)}.new(#{construction(model, given: association.key)})"
      when :remove then "#{rows}.#{one_of('delete', 'destroy')}(#{chance(35) ? "#{rows}.first(1)" : members(model)})"
      when :empty then "#{rows}.#{one_of('clear', 'delete_all', 'destroy_all')}"
      when :ids then set(owner, association.ids, ids_of(model))
      when :replace
        others = weighted('[]' => 1, "[#{record(model)}].compact" => 2, "#{relation(model)}.to_a" => 2)
        chance(70) ? set(owner, association.name, others) : "#{rows}.replace(#{others})"
      end
    end

    def members(model)
      return "#{relation(model)}.to_a" if chance(15)

      row = record(model)
      row.nullable && chance(85) ? "[#{row}].compact" : row.code
    end

    def write_relation
      rows = collection
      association = rows.type.association
      return "#{rows}.each(&:#{@scope.destroys?(rows.model) ? 'destroy' : 'delete'})" if rows.kind == :array
      return if association && (association.read_only || !(@scope.free? || association.key))

      "#{rows}.#{relation_message(rows.model)}"
    end

    def relation_message(model)
      destroying = @scope.destroys?(model) ? 1 : 0
      case weighted(update_all: 7, text: 1, delete_all: 4, delete_by: 1, destroy_all: 5 * destroying,
                    destroy_by: destroying, update: @scope.saves?(model) ? 1 : 0)
      in :update_all then "update_all(#{pairs(changes(model, raw: true))})"
      in :text then %(update_all("#{sql_assignment(model)}"))
      in :update then "update(#{pairs(changes(model))})"
      in :delete_by | :destroy_by => name then "#{name}(#{criteria(model)})"
      in name then name.to_s
      end
    end
  end
end
