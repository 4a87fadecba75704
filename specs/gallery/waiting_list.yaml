# Cancelling bookings hands their seats to people on the waiting list.
entities:
  Event:
  Seat:
    fields:
      event: {type: Event, required: true, inverse: seats}
  Booking:
    fields:
      event: {type: Event, required: true, inverse: bookings}
      seat: {type: Seat, unique: true, inverse: holders}  # empty while waiting
invariants:
  seat_is_at_the_event: forall b in Booking | b.seat in b.event.seats
  nobody_waits_for_a_free_seat: forall b in Booking | no b.seat implies forall s in b.event.seats | some s.holders
actions:
  # Finds the free seats once, and gives the same one out twice.
  cancel:
    params: {event: Event, cancelled: set Booking}
    do:
      - require: cancelled in event.bookings
      - delete: cancelled
      - let: free = filter(s in event.seats | no s.holders)
      - for: waiting in filter(b in event.bookings | no b.seat)
        do:
          - if: some free
            then:
              - pick: seat in free
              - set: waiting.seat = seat
  cancel_fixed:
    params: {event: Event, cancelled: set Booking}
    do:
      - require: cancelled in event.bookings
      - for: booking in cancelled
        do:
          - delete: booking
      - let: free = filter(s in event.seats | no s.holders)
      - for: waiting in filter(b in event.bookings | no b.seat)
        do:
          - if: some free
            then:
              - pick: seat in free
              - set: waiting.seat = seat
              - set: free -= seat
