entities:
  Site:
  Cache:
    methods:
      bind:
        params: {s: Site}
        returns: Site
        do:
          - require: some s
          - pick: only in Site
          - return: only
invariants:
  one_site: lone Site
