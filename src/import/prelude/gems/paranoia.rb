# Gems: paranoia
# `destroy` runs the callbacks, and so destroys dependents, but only stamps the row.
module Paranoia
  extend ActiveSupport::Concern

  class_methods do
    def paranoid? = true
    def with_deleted = unscope(where: paranoia_column)
    def without_deleted = where(paranoia_column => paranoia_sentinel_value)
    alias_method :paranoia_scope, :without_deleted
    def only_deleted = paranoia_sentinel_value.nil? ? with_deleted.where.not(paranoia_column => nil) : with_deleted.having
    alias_method :deleted, :only_deleted
    def restore(ids, **options) = Array(ids).map { |id| only_deleted.find(id).restore!(**options) }
    def __hides_rows? = true
    def __unique_among = unscoped.without_deleted
  end

  def deleted? = self[paranoia_column] != paranoia_sentinel_value
  alias paranoia_destroyed? deleted?
  def really_destroyed? = destroyed?
  def really_delete = ActiveRecord::Persistence.__invoke(self, :delete)
  def paranoia_destroy_attributes = { paranoia_column => Coexec.time }
  def paranoia_restore_attributes = { paranoia_column => paranoia_sentinel_value }
  def __dependents = self.class.reflect_on_all_associations.select { |each| each.options[:dependent] == :destroy && each.klass&.paranoid? }

  def delete
    persisted? ? update_columns(paranoia_destroy_attributes) : assign_attributes(paranoia_destroy_attributes)
    self
  end
  alias paranoia_delete delete

  def destroy
    Coexec.destroying(self)
    __with_status { Coexec.recursive(self, self) { run_callbacks(:destroy) { paranoia_delete } }.then { |result| deleted? && result } } || false
  end
  alias paranoia_destroy destroy
  def __transaction_event = deleted? && Coexec.maybe ? :destroy : super

  def really_destroy!(**)
    __with_status do
      run_callbacks(:real_destroy) do
        __dependents.each do |each|
          held = send(each.name)
          Coexec.recursive(self, nil) { each.collection? ? held.with_deleted.each(&:really_destroy!) : held&.really_destroy! }
        end
        update_columns(paranoia_destroy_attributes)
        __destroy_once
      end
    end
  end

  def restore!(recursive: false, **window)
    transaction do
      run_callbacks(:restore) do
        update_columns(paranoia_restore_attributes) if window.empty? || Coexec.maybe
        __dependents.each { |each| __restore_held(each, window) } if recursive
        true
      end
    end
    self
  end
  alias restore restore!

  def __restore_held(reflection, window)
    held = association(reflection.name).scope.only_deleted
    Coexec.recursive(self, nil) { held.each { |record| record.restore(recursive: true, **window) } }
  end

  Coexec.writers :primitive, :really_destroy!, :really_delete, :restore!
end

class ActiveRecord::Base
  def self.paranoid? = false
  def paranoid? = self.class.paranoid?

  def self.acts_as_paranoid(column: :deleted_at, sentinel_value: nil, without_default_scope: false, **others)
    Coexec.gap("an option of `acts_as_paranoid` that is not known") unless others.empty?
    class_attribute :paranoia_column, default: column.to_s
    class_attribute :paranoia_sentinel_value, default: sentinel_value
    define_model_callbacks :restore, :real_destroy
    include Paranoia
    default_scope { without_deleted } unless without_default_scope
  end
end
