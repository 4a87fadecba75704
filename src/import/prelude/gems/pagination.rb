# Gems: kaminari will_paginate pagy geared_pagination ransack
# A page or a search holds any of a relation's rows.
class ActiveRecord::Relation
  %i[page per paginate per_page padding without_count].each { |name| define_method(name) { |*| offset(1) } }
  def ransack(*) = Coexec::Search.new(having)

  inert :total_count, :total_pages, :total_entries, :current_page, :per_page_value, gives: :number
  inert :next_page, :prev_page, :previous_page, :last_page?, :first_page?, :out_of_range?
end

class ActiveRecord::Base
  %i[page paginate ransack].each { |name| define_singleton_method(name) { |*arguments| all.send(name, *arguments) } }

  singleton_class.inert :paginates_per, :max_paginates_per, :per_page=, :per_page, :ransack_alias, :has_ransackable_associations,
                        :ransack_can_autocomplete
  def self.ransacker(*) = nil
end

module Coexec
  class Search
    include Quiet
    include Sealed

    attr_reader :records

    def initialize(records)
      @records = records
    end

    def result(**) = records
  end
end

class Array
  def paginate(*) = __some
  alias page paginate
  alias per paginate
end

module Kaminari
  extend Coexec::Quiet

  def self.paginate_array(array, **) = array
end

Coexec.quiet("Pagy")

module Pagy::Backend
  def pagy(all, **) = [Coexec::Silent.new, all.is_a?(Array) ? all.__some : all.all.offset(1)]
  %i[pagy_array pagy_countless].each { |name| alias_method name, :pagy }
end

class ActionController::Metal
  def current_page_from(all, **) = Coexec::Search.new(all.offset(1))
  def set_page_and_extract_portion_from(all, **) = (@page = current_page_from(all)).records
end
