# The proof needs that a cycle of managers has no way out.
entities:
  Employee:
    fields:
      manager: {type: Employee, inverse: reports}
      ceo: bool
invariants:
  ceo_on_top: forall e in Employee | e.ceo iff no e.manager
  under_ceo: forall e in Employee | e.ceo or e.^manager.ceo
actions:
  leave:
    params: {e: Employee}
    do:
      - require: not e.ceo
      - set: e.reports.manager = e.manager
      - delete: e
