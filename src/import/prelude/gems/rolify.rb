# Gems: rolify
# Whether someone has a role is not followed, but granting and revoking one are.
module Rolify
  extend Coexec::Quiet

  class << self
    attr_writer :remove_role_if_empty

    #: (*untyped) { (singleton(Rolify)) -> void } -> void
    def configure(*) = yield(self)

    #: () -> bool
    def remove_role_if_empty = @remove_role_if_empty != false
  end

  module Holder
    #: (untyped, ?untyped) -> ActiveRecord::Base
    def add_role(name, resource = nil)
      pairs = { resource_type: nil, resource_id: nil }.merge(__role_pairs(name, resource))
      roles.klass.where(pairs).first_or_create.tap { |role| roles << role unless roles.include?(role) }
    end
    alias grant add_role

    # A role that nobody has any more is destroyed.
    #: (untyped, ?untyped) -> void
    def remove_role(name, resource = nil)
      found = roles.where(__role_pairs(name, resource)).to_a
      roles.delete(*found)
      found.each { |role| role.destroy if role.send(__role_holders).empty? } if Rolify.remove_role_if_empty
    end
    alias revoke remove_role

    inert :has_role?, :has_strict_role?, :has_cached_role?, :has_all_roles?, :has_any_role?, :only_has_role?,
          gives: :maybe
    inert :roles_name

    #: (untyped, untyped) -> Hash[Symbol, untyped]
    def __role_pairs(name, resource)
      return { name: name.to_s } unless resource
      return { name: name.to_s, resource_type: resource.name } if resource.is_a?(Class)

      { name: name.to_s, resource_type: resource.class.name, resource_id: resource.id }
    end
  end

  Coexec.writers :primitive, :add_role, :remove_role
end

class ActiveRecord::Base
  class << self
    #: (?role_cname: String, ?role_join_table_name: String?, **untyped) -> void
    def rolify(role_cname: "Role", role_join_table_name: nil, **options)
      include Rolify::Holder
      class_attribute :__role_holders, default: name.demodulize.tableize
      table = role_join_table_name || [name, role_cname].map { |each| each.tableize.tr("/", "_") }.join("_")
      has_and_belongs_to_many :roles, class_name: role_cname, join_table: table, **options.except(:strict)
      %i[with_role without_role with_all_roles with_any_role].each { |own| scope(own, ->(*) { having.left_joins }) }
    end

    #: (?Symbol, ?role_cname: String, ?dependent: Symbol?) -> void
    def resourcify(name = :roles, role_cname: "Role", dependent: :destroy)
      has_many name, class_name: role_cname, as: :resource, dependent: dependent
      %i[with_role with_roles without_role].each { |own| scope(own, ->(*) { having.left_joins }) }
    end

    #: () -> void
    def scopify = %i[global class_scoped instance_scoped].each { |own| scope(own, ->(*) { having }) }
  end
end
