# The versions differ only for a client with two sites, which `one_site` forbids.
entities:
  Site:
  Cache:
    methods:
      bind:
        params: {s: Site}
        returns: Site
        do:
          - require: some s
          - return: s
invariants:
  one_site: lone Site
