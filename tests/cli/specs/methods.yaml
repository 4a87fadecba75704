entities:
  Shape:
    abstract: true
    fields: {marked: bool, tags: set value}
    methods:
      kind:
        returns: [plain, round, dot]
        do: [return: plain]
      mark:
        params: {skip: bool}
        returns: bool
        do:
          - if: skip
            then: [return: false]
          - set: self.marked = true
          - return: true
      nothing:
        returns: Shape
        do: []
      tag_one:
        params: {tags: set value}
        do:
          - for: tag in tags
            do:
              - set: self.tags += tag
              - return
          - set: self.marked = true
  Square: {extends: Shape}
  Circle:
    extends: Shape
    methods:
      kind:
        returns: [plain, round, dot]
        do: [return: round]
  Disc: {extends: Circle}
  Point:
    extends: Circle
    methods:
      kind:
        returns: [plain, round, dot]
        do: [return: dot]
actions:
  dispatch:
    params: {shape: Shape}
    do:
      - call: shape.kind()
        as: kind
      - assert: (kind == plain iff shape in Square) and (kind == dot iff shape in Point)
        name: by_own_type
  early_return:
    params: {shape: Shape, skip: bool}
    do:
      - require: not shape.marked
      - call: shape.mark(skip)
        as: done
      - assert: (done iff not skip) and (shape.marked iff done)
        name: skips_the_rest
      - call: shape.nothing()
        as: other
      - assert: no other
        name: ends_with_none
  return_in_loop:
    params: {tags: set value}
    do:
      - {create: Square, as: shape}
      - call: shape.tag_one(tags)
    ensures:
      stops: one Square.tags and not Square.marked
  empty:
    params: {shape: optional Shape}
    do:
      - call: shape.mark(false)
  empty_on_purpose:
    params: {shape: optional Shape}
    may_fail: [mark.has_receiver]
    do:
      - call: shape.mark(false)
  wrong:
    params: {shape: Shape}
    do:
      - call: shape.kind()
        as: kind
      - call: shape.mark(kind == dot)
    ensures:
      marked: shape.marked
