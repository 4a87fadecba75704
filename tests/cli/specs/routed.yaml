entities: {Room: {}}
invariants: {a_room_remains: some Room}
actions:
  routed:
    atomic: false
    routes: ["DELETE /rooms/:id"]
    do: [delete: Room, {maybe: [raise: gone]}, create: Room]
  Room.destroy: {destroys: Room, reached: false, do: [delete: Room]}
  spare: {on_demand: true, do: [delete: Room]}
