# frozen_string_literal: true

module Conformance
  LABELS = %w[draft live closed].freeze
  STRINGS = %w[a b c].freeze

  # `type` is :string, :integer, :boolean or :enum. An enum is stored as its `backing`.
  Column = Struct.new(:name, :type, :null, :default, :backing, :validated, keyword_init: true) do
    def needed? = (validated || !null) && default.nil?

    # What the database holds for a value.
    def stored(value) = type == :enum && backing == :integer ? LABELS.index(value) : value
  end

  # A key column. `enforced` is nil with no foreign key, and else :no_action or its `on_delete`.
  # A polymorphic key is `one_way` if no association leads back to it.
  Key = Struct.new(:name, :targets, :polymorphic, :null, :required, :enforced, :one_way, keyword_init: true) do
    def column = "#{name}_id"
    def type_column = "#{name}_type"
    def needed? = required || !null
    def target = targets.first
    def type = targets.any?(&:natural?) ? :string : :integer
  end

  # `key` is the column that a direct association follows, on either side, and `middle` the model that one goes through.
  Association = Struct.new(:macro, :name, :target, :key, :middle, :scope, :options, :read_only, :nested,
                           keyword_init: true) do
    def many? = %i[has_many has_and_belongs_to_many].include?(macro)
    def ids = "#{name.singularize}_ids"
  end

  # `macro` is :has_one_attached, :has_many_attached or :has_rich_text.
  Attachment = Struct.new(:macro, :name) do
    def text? = macro == :has_rich_text
  end

  Index = Struct.new(:columns, :where)

  # Columns that a start store keeps filled (:present) or distinct (:distinct), always or only mostly.
  Rule = Struct.new(:kind, :columns, :always)

  # Something that code can call: a method, a service or a job. `parameters` are types.
  Routine = Struct.new(:name, :parameters)

  # A table and its classes.
  class Model
    attr_reader :name, :rank, :columns, :keys, :associations, :indexes, :rules, :counters, :subclasses,
                :scopes, :routines, :class_routines, :attachments, :stamps
    attr_accessor :timestamps, :primary_key, :soft_deletion, :machine

    def initialize(name, rank)
      @name = name
      @rank = rank
      @columns, @keys, @associations, @indexes, @rules = Array.new(5) { [] }
      @counters, @subclasses, @scopes, @routines, @class_routines, @attachments, @stamps = Array.new(7) { [] }
      @primary_key = 'id'
    end

    def natural? = primary_key != 'id'

    def singular = name.underscore
    def table = singular.pluralize
    def classes = [name, *subclasses]
    def columns_of(*types) = columns.select { |column| types.include?(column.type) }
    def read_only = plain_keys.first || columns.first
    def plain_keys = keys.reject(&:polymorphic)
    def association(name) = associations.find { |each| each.name == name }
    def inspect = name
  end

  # What the parts of one application know of each other. `direction` is the way, :down to children or :up to
  # parents, in which callbacks may set off other callbacks. `policies` holds the form that each model's permits.
  Domain = Struct.new(:models, :joins, :services, :jobs, :current, :direction, :defaults, :extras, :policies,
                      keyword_init: true) do
    def user = models.first
    def has?(extra) = extras.include?(extra)
    def session? = current || has?(:pundit)
    def attachments? = models.any? { |model| model.attachments.any? }
  end
end
