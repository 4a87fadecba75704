# frozen_string_literal: true

module Conformance
  # Writes the classes and the concern of one model.
  class ModelFiles
    include Text

    def initialize(dice, grammar, domain, model)
      @dice = dice
      @grammar = grammar
      @domain = domain
      @model = model
      @callbacks = Callbacks.new(dice, grammar, domain, model)
      @validations = Validations.new(dice, grammar, model)
    end

    # What other models' code relies on, so it is drawn for all before any of that.
    def declare
      @declarations = [@model.columns_of(:enum).map { |column| column_enum(column) },
                       (default_scope if @dice.chance(@domain.has?(:merges) ? 45 : 8)),
                       (virtual if @domain.has?(:virtual)), (counter_rules if @domain.has?(:counters)),
                       (read_only if @domain.has?(:read_only_column)), (natural_key if @model.natural?), bare_key,
                       @model.attachments.map { |each| "#{each.macro} :#{each.name}" },
                       Array.new(@dice.roll(0..2)) { |number| scope("subset#{number}") },
                       @validations.draw(@dice.weighted(0 => 4, 1 => 4, 2 => 2))]
    end

    def files
      @methods = []
      @hooks = []
      macros = @model.associations.map { |each| association(each) }
      callbacks = Array.new(@dice.weighted(0 => 7, 1 => 7, 2 => 3, 3 => 1)) { @callbacks.callback }
      callbacks << @callbacks.callback if @model.soft_deletion
      shared = callbacks.shift if @dice.chance(20)
      @has_concern = !shared.nil?
      @methods << @callbacks.override if @dice.chance(10)
      @methods << routine if @dice.chance(35)
      @methods << class_routine if @dice.chance(10)
      # A `before_destroy` runs before or after a `dependent:` by the order in which they are declared.
      body = [*callbacks.map(&:first), *("include #{concern_name}" if shared)].partition { @dice.chance(25) }
      base = nest("class #{@model.name} < ApplicationRecord", @model.soft_deletion&.declaration(@dice), body.first,
                  macros, @declarations, machine, body.last, @methods, hidden(@hooks + callbacks.map(&:last)))
      { "app/models/#{@model.singular}.rb" => base, **concern(shared), **subclasses }
    end

    # A file that adds to the model from outside.
    def decorator
      declaration, method = @callbacks.callback
      added = [method, (@callbacks.override if @dice.chance(40))]
      name = "#{@model.name}Decorator"
      source = if @has_concern && @dice.chance(60)
                 lines(nest("module #{concern_name}", added), nest("#{@model.name}.class_eval do", declaration))
               elsif @dice.chance(40)
                 nest("#{@model.name}.class_eval do", declaration, added)
               else
                 lines(nest("module #{name}", nest('def self.prepended(base)', nest('base.class_eval do', declaration)),
                            added), "#{@model.name}.prepend(#{name})")
               end
      ["#{name.underscore}.rb", source]
    end

    private

    def machine
      return unless @model.machine

      source = MachineSource.new(@dice, @model, @callbacks)
      source.declaration.tap { @hooks.concat(source.hooks) }
    end

    def hidden(methods) = (['private', methods] if methods.any?)
    def concern_name = "#{@model.name}Hooks"

    # A counter is in the spec only if a rule reads it.
    def counter_rules = @model.counters.map { |name| "validates :#{name}, presence: true" }

    def read_only
      part = @model.read_only
      names = [part.is_a?(Key) ? part.column : part.name, *('updated_at' if @model.timestamps && @dice.chance(40))]
      "attr_readonly #{names.map { |name| ":#{name}" }.join(', ')}"
    end

    def virtual = ['attribute :spared, :boolean', 'attribute :mood, :integer', enum(:mood, calm: 0, rash: 1)]
    def column_enum(column) = enum(column.name, LABELS.to_h { |label| [label, column.stored(label)] })

    def enum(name, values)
      "enum #{ActiveRecord::VERSION::MAJOR >= 7 ? ":#{name}," : "#{name}:"} { #{options(values)} }"
    end

    def natural_key
      name = @model.primary_key
      event = @dice.weighted(before_validation: 3, before_create: 2, after_initialize: 2, nil => 1)
      [("self.primary_key = #{name.inspect}" if @dice.chance(50)),
       event && "#{event} { self.#{name} ||= SecureRandom.hex }"]
    end

    def bare_key
      'belongs_to :about, polymorphic: true, optional: true' if @model.columns.any? { _1.name == 'about_id' }
    end

    def default_scope
      column = @dice.pick(@model.columns_of(:boolean))
      "default_scope { #{column ? "where(#{column.name}: #{@dice.chance(60)})" : "order(:#{@model.primary_key})"} }"
    end

    def scope(name)
      column = @dice.pick(@model.columns) if @dice.chance(25)
      code = if column
               "->(wanted) { where(#{column.name}: wanted) }"
             else
               "-> { #{@grammar.within(Scope.of) { |it| it.refinement(@model) }} }"
             end
      @model.scopes << Routine.new(name, column ? [Type.new(column.type)] : [])
      "scope :#{name}, #{code}"
    end

    def association(association)
      name = association.name
      nested = association.nested&.then { |given| "accepts_nested_attributes_for #{list(":#{name}", options(given))}" }
      given = list(":#{name}", scope_of(association), options(association.options), extra(association))
      ["#{association.macro} #{given}", nested]
    end

    def scope_of(association)
      is_redrawn = @domain.has?(:merges) && association.target && @dice.chance(association.scope ? 50 : 12)
      return association.scope unless is_redrawn

      "-> { #{@grammar.within(Scope.of) { |it| it.overriding_scope(association.target) }} }"
    end

    def extra(association)
      if association.macro == :belongs_to
        'default: -> { Current.user }' if @domain.current && association.target == @domain.user && @dice.chance(30)
      elsif association.many? && !association.read_only && @dice.chance(5)
        event = @dice.one_of('before_add', 'after_add', 'before_remove', 'after_remove')
        @hooks << @callbacks.member_hook("#{event}_#{association.name}", association)
        "#{event}: :#{event}_#{association.name}"
      end
    end

    def routine
      parameters = Routines.parameters(@dice, @domain, 0..1)
      code = @grammar.within(Scope.of(Expr.record('self', @model), *parameters, exit: 'return').inner) { _1.body(1..2) }
      @model.routines << Routine.new("process_#{@model.singular}", parameters.map(&:type))
      nest("def process_#{@model.singular}#{"(#{parameters.join(', ')})" if parameters.any?}", code)
    end

    def class_routine
      rows = Expr.new('all', Type.new(:relation, @model))
      code = @grammar.within(Scope.of(rows, exit: 'return').inner) { |it| it.body(1..1) }
      @model.class_routines << Routine.new('sweep', [])
      nest('def self.sweep', code)
    end

    def concern(callback)
      return {} unless callback

      declaration, method = callback
      { "app/models/concerns/#{concern_name.underscore}.rb" =>
        nest("module #{concern_name}", 'extend ActiveSupport::Concern', nest('included do', declaration), method) }
    end

    def subclasses
      @model.subclasses.to_h do |name|
        body = [(@validations.draw(1) if @dice.chance(25)), (@callbacks.callback if @dice.chance(60)),
                (@callbacks.override if @dice.chance(25)), @model.routines.map { |each| specialised(each) }]
        ["app/models/#{name.underscore}.rb", nest("class #{name} < #{@model.name}", body)]
      end
    end

    def specialised(routine)
      return if @dice.chance(40)

      code = @grammar.within(Scope.of(Expr.record('self', @model), saves: [], destroys: []), &:write)
      nest("def #{routine.name}(*)", @dice.shuffle([code, ('super' if @dice.chance(60))]))
    end
  end
end
