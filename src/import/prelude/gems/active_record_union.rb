# Gems: active_record_union
class ActiveRecord::Relation
  # What is not a relation is a condition on the model.
  #: (untyped, *untyped) -> untyped
  def union(other, *binds)
    return to_a | other if other.is_a?(Array) && !Coexec.gem_version("active_record_union")

    other = klass.where(other, *binds) if Coexec.data?(other) || !other.is_a?(ActiveRecord::Relation)
    klass.unscoped.__with(ActiveRecord::Conditions::Among.new { Coexec.union(__rows, other.__rows) })
  end

  #: (untyped, *untyped) -> ActiveRecord::Relation
  def union_all(other, *binds) = union(other, *binds).left_joins
end
