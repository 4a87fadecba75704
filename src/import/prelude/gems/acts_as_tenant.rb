# Gems: acts_as_tenant
module ActsAsTenant
  module Errors
    class NoTenantSet < StandardError; end
    class TenantIsImmutable < StandardError; end
  end

  OPTIONS = %i[foreign_key class_name inverse_of optional counter_cache touch].freeze

  class << self
    attr_accessor :__association, :__is_mutable, :unscoped
    attr_writer :current_tenant

    #: () { (untyped) -> void } -> void
    def configure
      @is_configured = true
      yield Coexec::Silent.new
    end

    #: (untyped) -> void
    def default_tenant=(_tenant)
      Coexec.gap("a default tenant")
    end

    # A job starts with the tenant of whoever enqueued it, which may be any.
    #: () -> ActiveRecord::Base?
    def current_tenant
      return if Coexec.booting?

      defined?(@current_tenant) ? @current_tenant : @current_tenant = __any_tenant
    end

    #: (ActiveRecord::Base?) { () -> untyped } -> untyped
    def with_tenant(tenant, &block) = with(current_tenant: tenant) { block.call }

    #: () { () -> untyped } -> untyped
    def without_tenant(&block) = with(current_tenant: nil, unscoped: true) { block.call }

    #: () { () -> untyped } -> untyped
    def with_mutable_tenant(&block) = with(__is_mutable: true) { without_tenant(&block) }

    #: () -> ActiveRecord::Base?
    def __any_tenant = __association&.klass&.then { |model| model.unscoped.take if Coexec.maybe }

    #: () -> void
    def __start_request = (@current_tenant = nil unless defined?(@current_tenant))

    # The configuration may say that there must be a tenant.
    #: (ActiveRecord::Relation, String, boolish) -> ActiveRecord::Relation
    def __narrow(relation, key, has_global_records)
      tenant = current_tenant
      return relation.where(key => has_global_records ? [tenant.id, nil] : tenant.id) if tenant
      raise Errors::NoTenantSet if @is_configured && !unscoped && !Coexec.booting? && Coexec.maybe

      relation
    end
  end

  module Model
    #: (ActiveRecord::Reflection) -> void
    def __validate_in_tenant(reflection)
      key = reflection.foreign_key
      return if self[key].nil? || !attribute_changed?(key)

      errors.add unless reflection.scoped(reflection.klass.all, self).exists?(self[key])
    end

    #: (String) -> void
    def __keep_tenant(key)
      is_moved = persisted? && attribute_changed?(key) && !attribute_was(key).nil?
      raise Errors::TenantIsImmutable if is_moved && !ActsAsTenant.__is_mutable
    end
  end
end

class ActiveRecord::Base
  class << self
    #: (?Symbol, ?Proc?, ?has_global_records: bool, **untyped) -> void
    def acts_as_tenant(name = :account, scope = nil, has_global_records: false, **options)
      others = options.keys - ActsAsTenant::OPTIONS
      Coexec.gap("an option of `acts_as_tenant` that is not followed") unless others.empty?
      include ActsAsTenant::Model
      # Only the parents that are declared by now must be the tenant's.
      reflect_on_all_associations(:belongs_to).each do |parent|
        validate { __validate_in_tenant(parent) } unless parent.polymorphic? || parent.name == name
      end
      belongs_to name, scope, **options.slice(*ActsAsTenant::OPTIONS)
      ActionController::Metal.prepend_before_action { ActsAsTenant.__start_request } unless ActsAsTenant.__association
      key = @__tenant_key = (ActsAsTenant.__association = reflect_on_association(name)).foreign_key
      default_scope { ActsAsTenant.__narrow(self, key, has_global_records) }
      before_validation(on: :create) { self[key] = ActsAsTenant.current_tenant.id if ActsAsTenant.current_tenant }
      __guard_tenant(name, key)
    end

    #: (untyped, ?scope: untyped, **untyped) -> void
    def validates_uniqueness_to_tenant(names, scope: nil, **options)
      validates_uniqueness_of(names, **options, scope: [*scope, Coexec.setting(self, :@__tenant_key)])
    end

    #: (Symbol, String) -> void
    def __guard_tenant(name, key)
      holder = Coexec.own_module
      holder.define_method("#{key}=") { |id| write_attribute(key, id).then { __keep_tenant(key) } }
      holder.define_method("#{name}=") { |tenant| association(name).writer(tenant).then { __keep_tenant(key) } }
      include holder
    end
  end
end

class ActionController::Metal
  %i[set_current_tenant_by_subdomain set_current_tenant_by_subdomain_or_domain].each do |name|
    define_singleton_method(name) { |*| before_action { set_current_tenant(ActsAsTenant.__any_tenant) } }
  end

  singleton_class.inert :set_current_tenant_through_filter

  #: () -> ActiveRecord::Base?
  def current_tenant = ActsAsTenant.current_tenant

  #: (ActiveRecord::Base?) -> void
  def set_current_tenant(tenant) = ActsAsTenant.current_tenant = tenant
end
