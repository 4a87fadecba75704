# frozen_string_literal: true

module Conformance
  # `kind` is :record, :proxy, :relation, :array, :id, :ids, :fresh for a new id, :list or a column's type.
  # A proxy knows its association, and a list the type of its elements.
  Type = Struct.new(:kind, :model, :association, :element)

  # Source that has a type.
  Expr = Struct.new(:code, :type, :nullable) do
    def self.record(code, model, nullable: false) = new(code, Type.new(:record, model), nullable)
    def to_s = code
    def kind = type.kind
    def model = type.model
    def self? = code == 'self'
  end

  # A request parameter that holds a hash, or with `many` a list of hashes. `fields` maps names to types or forms.
  Form = Struct.new(:fields, :many)

  # What code may say at one place.
  #
  # `inputs` gathers the request parameters that it reads, and is nil outside controllers. `exit` is the statement
  # that leaves the method or block. In a callback, `saves` and `destroys` list the models whose callbacks it may set
  # off, which keeps them from recursing; elsewhere they are nil.
  Scope = Struct.new(:variables, :inputs, :exit, :saves, :destroys, :abortable, :looping, :transacting, :depth,
                     keyword_init: true) do
    def self.of(*variables, **rest) = new(variables:, depth: 0, **rest)

    def inner(*bound, **changes)
      self.class.new(**to_h.merge(variables: variables + bound, depth: depth + 1, **changes))
    end

    def free? = saves.nil?
    def saves?(model) = free? || saves.include?(model)
    def destroys?(model) = free? || destroys.include?(model)
  end
end
