# Gems: acts_as_list
# The order of a list is not followed: any rows' positions may change, and any row may be a neighbour.
module ActsAsList
  $__list_is_paused = false

  #: () -> Integer?
  def current_position = self[position_column]

  #: () -> bool
  def in_list? = !not_in_list?

  #: () -> bool
  def not_in_list? = current_position.nil?

  #: (Integer?, ?bool) -> boolish
  def set_list_position(position, raises = false)
    self[position_column] = position
    raises ? save! : save
  end

  #: (?Integer) -> boolish
  def insert_at(_position = nil) = __move(false)

  #: (?Integer) -> boolish
  def insert_at!(_position = nil) = __move(true)

  #: () -> boolish
  def move_to_top = (__move(false) if in_list?)
  alias move_to_bottom move_to_top

  #: () -> boolish
  def increment_position = (set_list_position(Coexec.number) if in_list?)
  alias decrement_position increment_position

  #: () -> boolish
  def remove_from_list = (__shift_positions.then { set_list_position(nil) } if in_list?)

  # The neighbour is saved too, with its callbacks.
  #: () -> boolish
  def move_higher
    other = higher_item
    transaction { other.set_list_position(Coexec.number).then { set_list_position(Coexec.number) } } if other
  end
  alias move_lower move_higher

  #: (?Integer?) -> ActiveRecord::Relation
  def higher_items(_limit = nil) = self.class.base_class.unscoped.__without(self).having
  alias lower_items higher_items

  #: () -> ActiveRecord::Base?
  def higher_item = (higher_items.take if in_list?)
  alias lower_item higher_item

  inert :first?, :last?, gives: :maybe

  # It is saved once to get out of the others' way, and again to take its place.
  #: (bool) -> boolish
  def __move(raises)
    return set_list_position(Coexec.number, raises) if new_record?

    with_lock do
      next if in_list? && Coexec.maybe

      set_list_position(Coexec.number, raises) if in_list?
      __shift_positions
      set_list_position(Coexec.number, raises)
    end
  end

  #: () -> bool
  def __keeps_list? = !$__list_is_paused || Coexec.maybe

  # Whether positions stay distinct depends on arithmetic.
  #: () -> void
  def __shift_positions
    return unless Coexec.kept?(self, position_column)

    model = Coexec.classes(self).first.base_class
    is_unique = Coexec.rules.any? do |owner, rule|
      owner <= model && rule[:is_uniqueness] && rule[:names].include?(position_column)
    end
    return Coexec.gap_in("positions in a list that must be unique", model) if is_unique

    model.unscoped.having.update_counters(position_column => 1)
  end

  Coexec.writers :primitive, :insert_at, :insert_at!, :move_lower, :move_higher, :move_to_bottom, :move_to_top,
                 :increment_position, :decrement_position, :remove_from_list, :set_list_position
end

class ActiveRecord::Base
  class << self
    #: (*untyped) { () -> untyped } -> untyped
    def acts_as_list_no_update(*)
      outer = $__list_is_paused
      $__list_is_paused = true
      yield
    ensure
      $__list_is_paused = outer
    end

    #: (?column: Symbol | String, ?add_new_at: Symbol?, **untyped) -> void
    def acts_as_list(column: :position, add_new_at: :bottom, **)
      include ActsAsList
      define_method(:position_column) { column.to_s }
      scope :in_list, -> { where.not(column => nil) }
      before_create { self[column] = Coexec.number if add_new_at && __keeps_list? && (not_in_list? || Coexec.maybe) }
      before_update { self[column] = Coexec.number if changed? && Coexec.maybe }
      # It is not reloaded if it goes with the owner of its list.
      before_destroy { reload if persisted? && __keeps_list? && (!destroyed_by_association || Coexec.maybe) }
      after_save :__shift_positions
      after_destroy :__shift_positions
    end
  end
end
