# Gems: kaminari will_paginate pagy geared_pagination ransack
# A page or a search holds any of a relation's rows.
class ActiveRecord::Relation
  %i[page per paginate per_page padding without_count max_paginates_per].each do |name|
    define_method(name) { |*| offset(1) }
  end

  # A search of an association joins it, so a row may come more than once.
  #: (*untyped) -> Coexec::Search
  def ransack(*) = Coexec::Search.new(having.left_joins)
  alias ransack! ransack

  inert :total_count, :total_pages, :total_entries, :current_page, :per_page_value, gives: :number
  inert :next_page, :prev_page, :previous_page, :last_page?, :first_page?, :out_of_range?, :out_of_bounds?
end

class ActiveRecord::Base
  %i[page paginate ransack ransack!].each do |name|
    define_singleton_method(name) { |*arguments| all.send(name, *arguments) }
  end

  singleton_class.inert :paginates_per, :max_paginates_per, :per_page=, :per_page, :default_per_page, :ransack_alias,
                        :has_ransackable_associations, :ransack_can_autocomplete

  #: (*untyped) -> nil
  def self.ransacker(*) = nil
end

module Coexec
  class Search
    include Quiet
    include Sealed

    attr_reader :records

    #: (ActiveRecord::Relation) -> void
    def initialize(records)
      @records = records
    end

    #: (?distinct: bool) -> ActiveRecord::Relation
    def result(distinct: false) = records.distinct(distinct)
  end
end

class Array
  #: (*untyped) -> Array[untyped]
  def paginate(*) = __some
  alias page paginate
  alias per paginate
end

module Kaminari
  extend Coexec::Quiet

  #: (Array[untyped], **untyped) -> Array[untyped]
  def self.paginate_array(array, **) = array.__some
end

Coexec.quiet("Pagy")

module Pagy::Backend
  # Since version 43, the kind of paging may come before the collection.
  #: (*untyped, **untyped) -> [untyped, untyped]
  def pagy(*given, **)
    all = given.first.is_a?(Symbol) ? given[1] : given.first
    [Coexec::Silent.new, all.is_a?(Array) ? all.__some : all.all.offset(1)]
  end

  %i[pagy_array pagy_arel pagy_countless pagy_keyset].each { |name| alias_method name, :pagy }
end

Pagy::Method = Pagy::Backend

class ActionController::Metal
  #: (untyped, **untyped) -> Coexec::Search
  def current_page_from(all, **) = Coexec::Search.new(all.offset(1))

  #: (untyped, **untyped) -> ActiveRecord::Relation
  def set_page_and_extract_portion_from(all, **) = (@page = current_page_from(all)).records
end

module WillPaginate
  # A page that the application fills itself.
  class Collection < Array
    #: (*untyped) { (Collection) -> void } -> Collection
    def self.create(*given, &block) = new(*given).tap(&block)

    #: (*untyped) -> void
    def initialize(*) = super()

    inert :current_page, :per_page, :offset, :total_pages, gives: :number
    inert :total_entries, :total_entries=, :previous_page, :next_page, :out_of_bounds?
  end
end
