# Gems: friendly_id paperclip kt-paperclip carrierwave pg_search searchkick money-rails geocoder geokit-rails validates_email_format_of activerecord-typedstore responders with_advisory_lock active_record_union libxml-ruby activemodel-serializers-xml
# Gems that keep to a row's plain columns, to files, or to reading.
module FriendlyId
  def friendly_id(*, slug_column: :slug, **)
    before_validation { self[slug_column] = Coexec.text if has_attribute?(slug_column) && Coexec.maybe }
    define_singleton_method(:friendly) { all.extending(Finders) }
  end

  module Finders
    def __by_id(_id) = having
  end
end

module LibXML; end
module ActiveModel::Serializers::Xml; end

module PgSearch
  module Model
    def self.included(base) = base.define_singleton_method(:pg_search_scope) { |name, *| scope(name, ->(*) { having }) }
  end
end

class ActiveRecord::Base
  class << self
    def __files(name, columns)
      @__attribute_methods.inert(name, "#{name}?", "#{name}_url", gives: :apart)
      ["#{name}=", "remove_#{name}=", "remote_#{name}_url="].each do |writer|
        @__attribute_methods.define_method(writer) { |_| columns.each { |column| self[column] = Coexec.unknown } }
      end
    end

    def has_attached_file(name, **) = __files(name, %w[file_name content_type file_size].map { |part| "#{name}_#{part}" })
    def mount_uploader(name, *, **) = __files(name, [name])
    alias mount_uploaders mount_uploader

    def typed_store(column, **)
      serialize(column)
      model = self
      yield Coexec::Forwarder.new { |_type, name| model.store_accessor(column, name) }
    end

    def with_advisory_lock(*) = (yield if Coexec.maybe)
    def with_advisory_lock!(*) = yield

    %i[validates_attachment validates_attachment_content_type validates_attachment_size validates_attachment_presence
       validates_email_format_of].each do |name|
      define_method(name) { |*| validate { errors.add if Coexec.maybe } }
    end

    inert :do_not_validate_attachment_file_type, :searchkick, :geocoded_by, :reverse_geocoded_by, :acts_as_mappable
  end

  def with_advisory_lock(...) = self.class.with_advisory_lock(...)
  def with_advisory_lock!(*) = yield
end

class ActiveRecord::Relation
  def union(other) = other.is_a?(ActiveRecord::Relation) ? klass.unscoped.__with(ActiveRecord::Conditions::Among.new(&-> { Coexec.union(__rows, other.__rows) })) : to_a | other
  def union_all(other) = union(other).__setting(:@repeats, true)
end

class ActionController::Metal
  def respond_with(*, &block) = (respond_to(&block) if block && Coexec.maybe).then { @__performed = true }
end
