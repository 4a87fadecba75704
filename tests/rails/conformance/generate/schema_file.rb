# frozen_string_literal: true

module Conformance
  # Writes db/schema.rb.
  module SchemaFile
    extend Text

    GEM_TABLES = { 'active_storage_blobs' => %w[key filename content_type metadata service_name byte_size checksum],
                   'active_storage_attachments' => %w[name record_type record_id blob_id],
                   'action_text_rich_texts' => %w[name record_type record_id body] }.freeze

    class << self
      def source(domain)
        version = "[#{ActiveRecord::Migration.current_version}]" if ActiveRecord::VERSION::MAJOR >= 7
        nest("ActiveRecord::Schema#{version}.define(version: 1) do",
             domain.models.map { |model| table(model) }, other_tables(domain), foreign_keys(domain))
      end

      def table(model, columns: model.columns, indexes: model.indexes)
        settings = options(primary_key: model.primary_key, id: :string) if model.natural?
        nest("create_table #{list(model.table.inspect, settings)} do |t|",
             (field(:string, 'type') if model.subclasses.any?),
             model.keys.map { |key| key_fields(key) }, columns.map { |each| column(each) },
             model.counters.map { |name| field(:integer, name, null: false, default: 0) },
             [*(%w[created_at updated_at] if model.timestamps), *model.stamps].map { |name| field(:datetime, name) },
             (field(:string, model.machine.column) if model.machine&.own_column?),
             indexes.each_with_index.map { |each, number| "t.index #{index_arguments(model, each, number)}" })
      end

      def other_tables(domain)
        [domain.joins.map { |pair| join_table(pair) }, (gem_tables(domain) if domain.attachments?)]
      end

      def foreign_keys(domain)
        domain.models.map { |model| model.keys.select(&:enforced).map { |key| foreign_key(model, key) } }
      end

      def column(column)
        type = column.type == :enum ? column.backing : column.type
        field(type, column.name, null: column.null, default: column.stored(column.default))
      end

      def index_arguments(model, index, number)
        "#{index.columns}, #{options(name: "index_#{model.table}_#{number}", unique: true, where: index.where)}"
      end

      private

      def field(type, name, null: true, default: nil)
        "t.#{type} #{list(name.inspect, options(default:, null: (false unless null)))}"
      end

      def key_fields(key)
        [(field(:string, key.type_column, null: key.null) if key.polymorphic),
         field(key.type, key.column, null: key.null)]
      end

      def join_table(pair)
        nest(%(create_table "#{pair.map(&:table).join('_')}", id: false do |t|),
             pair.map { |model| field(model.natural? ? :string : :integer, "#{model.singular}_id") })
      end

      def gem_tables(domain)
        is_textual = domain.models.any? { |model| model.natural? && model.attachments.any? }
        types = { 'record_id' => is_textual ? :string : :integer, 'blob_id' => :integer }
        GEM_TABLES.map do |table, columns|
          nest(%(create_table "#{table}" do |t|), columns.map { |name| field(types.fetch(name, :string), name) })
        end
      end

      def foreign_key(model, key)
        settings = options(column: (key.column if key.name != key.target.singular),
                           primary_key: (key.target.primary_key if key.target.natural?),
                           on_delete: (key.enforced unless key.enforced == :no_action))
        "add_foreign_key #{list(model.table.inspect, key.target.table.inspect, settings)}"
      end
    end
  end
end
