# Trees and DAGs: changing many links at once, and cascades that come back to their own type.
entities:
  Folder:
    fields:
      parent: {type: Folder, inverse: children}
  Task:
    fields:
      needs: {type: set Task, inverse: needed_by}
  Comment:
    fields:
      parent: {type: Comment, inverse: replies, on_delete: cascade}
      top_level: bool
      spam: bool
  Question:
    fields:
      follows_up: {type: Answer, inverse: follow_ups, on_delete: cascade}
  Answer:
    fields:
      question: {type: Question, required: true, inverse: answers, on_delete: cascade}
  Workspace:
  Page:
    fields:
      parent: {type: Page, inverse: children}
      workspace: {type: Workspace, required: true}
  Note:
    fields:
      parent: {type: Note, inverse: children}
      trashed: bool
  Unit:
    fields:
      parent: {type: Unit, inverse: children}
      is_root: bool
invariants:
  no_folder_cycles: forall f in Folder | f not in f.^parent
  no_task_cycles: forall t in Task | t not in t.^needs
  replies_have_a_parent: forall c in Comment | c.top_level or some c.parent
  same_workspace_as_parent: forall p in Page | p.parent.workspace in p.workspace
  trash_holds_whole_subtrees: forall n in Note | n.parent.trashed implies n.trashed
  units_reach_a_root: forall u in Unit | (u + u.^parent).is_root
actions:
  move_all:
    params: {folders: set Folder, target: Folder}
    do:
      - require: target not in folders + folders.^children
      - for: f in folders
        do:
          - set: f.parent = target
  move_all_checking_children:
    params: {folders: set Folder, target: Folder}
    do:
      - require: target not in folders + folders.children
      - for: f in folders
        do:
          - set: f.parent = target
  move_each_that_can:
    params: {folders: set Folder, target: Folder}
    do:
      - for: f in folders
        do:
          - if: target not in f + f.^children
            then:
              - set: f.parent = target
  merge:
    params: {source: Folder, target: Folder}
    do:
      - require: target not in source + source.^children
      - for: child in source.children
        do:
          - set: child.parent = target
      - delete: source
  merge_into_any_other:
    params: {source: Folder, target: Folder}
    do:
      - require: target != source
      - for: child in source.children
        do:
          - set: child.parent = target
      - delete: source
  add_leaf:
    params: {parent: Folder}
    do:
      - create: Folder
        with: {parent: parent}
  insert_parent:
    params: {folder: Folder}
    do:
      - create: Folder
        as: wrapper
        with: {parent: folder.parent}
      - set: folder.parent = wrapper
  insert_parent_under_any:
    params: {folder: Folder, place: Folder}
    do:
      - create: Folder
        as: wrapper
        with: {parent: place}
      - set: folder.parent = wrapper
  find_top:
    params: {folder: Folder}
    do:
      - assert: one filter(f in folder + folder.^parent | no f.parent)
        name: one_top_folder

  add_dependency:
    params: {task: Task, other: Task}
    do:
      - require: task not in other + other.^needs
      - set: task.needs += other
  add_dependency_checking_one_step:
    params: {task: Task, other: Task}
    do:
      - require: task not in other + other.needs
      - set: task.needs += other
  skip_task:
    params: {task: Task}
    do:
      - set: task.needed_by.needs += task.needs
      - delete: task

  purge_spam:
    do:
      - for: c in filter(x in Comment | x.spam)
        do:
          - delete: c
    ensures:
      no_reply_to_spam_is_left: no Comment & old(filter(x in Comment | x.spam).^replies)
  purge_spam_keeping_the_rest:
    do:
      - for: c in filter(x in Comment | x.spam)
        do:
          - delete: c
    ensures:
      only_spam_goes: old(filter(x in Comment | not x.spam)) in Comment

  destroy_question:
    params: {question: Question}
    do:
      - delete: question
    ensures:
      follow_ups_go: no Question & old(question.answers.follow_ups)
      first_questions_stay: old(filter(q in Question - question | no q.follows_up)) in Question
  destroy_answer:
    params: {answer: Answer}
    do:
      - delete: answer
    ensures:
      other_answers_stay: old(Answer - answer) in Answer

  move_page:
    params: {page: Page, target: Page}
    do:
      - require: target not in page + page.^children
      - set: page.parent = target
      - set: (page + page.^children).workspace = target.workspace
  move_page_and_children:
    params: {page: Page, target: Page}
    do:
      - require: target not in page + page.^children
      - set: page.parent = target
      - set: (page + page.children).workspace = target.workspace
  show_breadcrumbs:
    params: {page: Page}
    do:
      - assert: page.^parent.workspace in page.workspace
        name: ancestors_share_the_workspace

  trash:
    params: {note: Note}
    do:
      - for: n in note + note.^children
        do:
          - set: n.trashed = true
  trash_one_level:
    params: {note: Note}
    do:
      - for: n in note + note.children
        do:
          - set: n.trashed = true
  restore:
    params: {note: Note}
    do:
      - set: (note + note.^parent).trashed = false
  restore_subtree:
    params: {note: Note}
    do:
      - set: (note + note.^children).trashed = false

  move_unit:
    params: {unit: Unit, target: Unit}
    do:
      - require: target not in unit + unit.^children
      - set: unit.parent = target
  close_unit:
    params: {unit: Unit}
    do:
      - delete: unit + unit.^children
  close_unit_alone:
    params: {unit: Unit}
    do:
      - delete: unit
