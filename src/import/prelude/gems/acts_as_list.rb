# Gems: acts_as_list
# Any rows' positions may change, and nothing else does.
module ActsAsList
  def __shift_positions = (self.class.unscoped.having.update_all(position_column => Coexec.number) if Coexec.kept?(self, position_column))
  def set_list_position(_position = nil, *) = __shift_positions.then { update(position_column => Coexec.number) }
  def remove_from_list = __shift_positions.then { update(position_column => nil) }

  %i[insert_at insert_at! move_lower move_higher move_to_bottom move_to_top increment_position decrement_position].each do |name|
    define_method(name) { |*| set_list_position if Coexec.maybe }
    Coexec.writers(:primitive, name)
  end

  %i[higher_item lower_item].each do |name|
    define_method(name) { self.class.unscoped.having.take }
    define_method("#{name}s") { |*| self.class.unscoped.having }
  end

  inert :first?, :last?, :in_list?, :not_in_list?, gives: :maybe
end

class ActiveRecord::Base
  def self.acts_as_list_no_update(*) = yield

  def self.acts_as_list(column: :position, **)
    include ActsAsList
    define_method(:position_column) { column.to_s }
    before_create { self[column] = Coexec.number if Coexec.maybe }
    after_save { __shift_positions }
    after_destroy { __shift_positions }
  end
end
