# Findings that don't fail `coexec check --baseline`. Give any entry a `reason`:
# `--write-baseline` keeps reasons, but not comments.
version: 1
baseline:
  - spec: blog_rules.yaml
    action: "DeletionsController#callback_skipped"
    property: Subscription.tag.resolves
    verdict: violated
    id: "9c36e4144585ba3d"
  - spec: blog_rules.yaml
    action: "DeletionsController#delete"
    property: Comment.post.resolves
    verdict: violated
    id: "540f871a78ec98ce"
  - spec: blog_rules.yaml
    action: "DeletionsController#delete_all_of_association"
    property: Post.user.required
    verdict: violated
    id: "eff4b14baf50f668"
  - spec: blog_rules.yaml
    action: "DeletionsController#delete_all_of_association"
    property: comments_have_a_host
    verdict: violated
    id: "a7d85f5cbc03f402"
  - spec: blog_rules.yaml
    action: "DeletionsController#model_method_with_scope"
    property: Post.user.resolves
    verdict: violated
    id: "84364737ce456e16"
  - spec: blog_rules.yaml
    action: "DeletionsController#model_method_with_scope"
    property: comments_have_a_host
    verdict: violated
    id: "4efce1f8f798f274"
  - spec: blog_rules.yaml
    action: "DeletionsController#unknown_query_taken_for_all"
    property: Post.user.resolves
    verdict: violated
    id: "cc50e749c2d892f4"
  - spec: blog_rules.yaml
    action: "DeletionsController#unknown_query_taken_for_all"
    property: comments_have_a_host
    verdict: violated
    id: "5a7ca6a86c5874ee"
  - spec: blog_rules.yaml
    action: "DeletionsController#where_some"
    property: Post.user.resolves
    verdict: violated
    id: "fee5ca6ae93ef595"
  - spec: blog_rules.yaml
    action: "DeletionsController#where_some"
    property: comments_have_a_host
    verdict: violated
    id: "7d392814d8737e13"
  - spec: blog_rules.yaml
    action: "FlowsController#forgotten_return"
    property: Post.user.resolves
    verdict: violated
    id: "76a5bdb1bbe34280"
  - spec: blog_rules.yaml
    action: "FlowsController#forgotten_return"
    property: comments_have_a_host
    verdict: violated
    id: "56d100b202a3064a"
  - spec: blog_rules.yaml
    action: "FlowsController#guard_by_detect_of_too_little"
    property: Post.user.resolves
    verdict: violated
    id: "b431c1bb5e6b4172"
  - spec: blog_rules.yaml
    action: "FlowsController#guard_by_detect_of_too_little"
    property: comments_have_a_host
    verdict: violated
    id: "8db6bcb70b7f6400"
  - spec: blog_rules.yaml
    action: "FlowsController#guard_in_sql_reversed"
    property: Post.user.resolves
    verdict: violated
    id: "f524945a10018e16"
  - spec: blog_rules.yaml
    action: "FlowsController#guard_in_sql_reversed"
    property: comments_have_a_host
    verdict: violated
    id: "a29120378f1a1274"
  - spec: blog_rules.yaml
    action: "FlowsController#raise_too_late"
    property: Post.user.resolves
    verdict: violated
    id: "a36dc3358f6244b1"
  - spec: blog_rules.yaml
    action: "FlowsController#raise_too_late"
    property: comments_have_a_host
    verdict: violated
    id: "9aed65206b7da0ff"
  - spec: blog_rules.yaml
    action: "FlowsController#unfiltered"
    property: Post.user.resolves
    verdict: violated
    id: "82cd69d40f24519f"
  - spec: blog_rules.yaml
    action: "FlowsController#unfiltered"
    property: comments_have_a_host
    verdict: violated
    id: "b9bf735db33f3a59"
  - spec: blog_rules.yaml
    action: "FlowsController#unknown_condition_on_cleanup"
    property: Post.user.resolves
    verdict: violated
    id: "cd0899787d648e42"
  - spec: blog_rules.yaml
    action: "FlowsController#unknown_condition_on_cleanup"
    property: comments_have_a_host
    verdict: violated
    id: "aad784fd984eda50"
  - spec: blog_rules.yaml
    action: "FlowsController#write_after_rollback"
    property: Post.user.resolves
    verdict: violated
    id: "83b8ebc12575f566"
  - spec: blog_rules.yaml
    action: "FlowsController#write_after_rollback"
    property: comments_have_a_host
    verdict: violated
    id: "677df15fc1c117c4"
  - spec: blog_rules.yaml
    action: "FlowsController#wrong_condition"
    property: Post.user.resolves
    verdict: violated
    id: "29d62fa721f1cd14"
  - spec: blog_rules.yaml
    action: "LoopsController#each_draft"
    property: Post.user.resolves
    verdict: violated
    id: "c24c235f51f1bc7e"
  - spec: blog_rules.yaml
    action: "LoopsController#each_draft"
    property: comments_have_a_host
    verdict: violated
    id: "31ff2c1c0299e7ec"
  - spec: blog_rules.yaml
    action: "LoopsController#find_each"
    property: titles_differ
    verdict: violated
    id: "0e8262da948231a0"
  - spec: blog_rules.yaml
    action: "LoopsController#find_each_with_any_heir"
    property: Post.user.resolves
    verdict: violated
    id: "45841450b51c96b7"
  - spec: blog_rules.yaml
    action: "LoopsController#find_each_with_any_heir"
    property: comments_have_a_host
    verdict: violated
    id: "338d1fefb68c29e1"
  - spec: blog_rules.yaml
    action: "LoopsController#find_each_with_any_heir"
    property: titles_differ
    verdict: violated
    id: "d412ed8afe939701"
  - spec: blog_rules.yaml
    action: "LoopsController#not_nested"
    property: Comment.post.resolves
    verdict: violated
    id: "48e59c5abb5c2128"
  - spec: blog_rules.yaml
    action: User.destroy
    property: Post.user.resolves
    verdict: violated
    id: "fddf2ca14428e48c"
  - spec: blog_rules.yaml
    action: User.destroy
    property: comments_have_a_host
    verdict: violated
    id: "b24c0411a5737016"
  - spec: blog_rules.yaml
    action: "WritesController#append"
    property: titles_differ
    verdict: violated
    id: "b3d8ad9ddfdf7004"
  - spec: blog_rules.yaml
    action: "WritesController#assign_unvalidated"
    property: Post.user.required
    verdict: violated
    id: "6566eca6598edb27"
  - spec: blog_rules.yaml
    action: "WritesController#assign_unvalidated"
    property: comments_have_a_host
    verdict: violated
    id: "7d204113f6a44c95"
  - spec: blog_rules.yaml
    action: "WritesController#compute"
    property: titles_differ
    verdict: violated
    id: "94c06a2d526cf0c5"
  - spec: blog_rules.yaml
    action: "WritesController#create_against_index"
    property: "Subscription.tag+reader.unique_index"
    verdict: violated
    id: "58fa4fa97dc6084e"
  - spec: blog_rules.yaml
    action: "WritesController#create_against_index"
    property: followed_tags_have_names
    verdict: violated
    id: "66dc175e47c79a53"
  - spec: blog_rules.yaml
    action: "WritesController#create_through_association"
    property: titles_differ
    verdict: violated
    id: "b223fddd40de07be"
  - spec: blog_rules.yaml
    action: "WritesController#find_or_create"
    property: followed_tags_have_names
    verdict: violated
    id: "e5782849e70fe234"
  - spec: blog_rules.yaml
    action: "WritesController#find_or_create_by_too_much"
    property: "Subscription.tag+reader.unique_index"
    verdict: violated
    id: "5fa4208e8dc0ec5c"
  - spec: blog_rules.yaml
    action: "WritesController#find_or_create_by_too_much"
    property: followed_tags_have_names
    verdict: violated
    id: "49f0d7873591b451"
  - spec: blog_rules.yaml
    action: "WritesController#find_or_create_by_too_much"
    property: one_daily_digest
    verdict: violated
    id: "f595b10b2a11a4b4"
  - spec: blog_rules.yaml
    action: "WritesController#new_and_save"
    property: titles_differ
    verdict: violated
    id: "3984c3400afba0d8"
  - spec: blog_rules.yaml
    action: "WritesController#new_and_save_unvalidated"
    property: Post.user.required
    verdict: violated
    id: "209f09777a2748d4"
  - spec: blog_rules.yaml
    action: "WritesController#remove"
    property: Post.user.required
    verdict: violated
    id: "c034114f71c3ba58"
  - spec: blog_rules.yaml
    action: "WritesController#remove"
    property: comments_have_a_host
    verdict: violated
    id: "8f5190c877094932"
  - spec: blog_rules.yaml
    action: "WritesController#tidy"
    property: titles_differ
    verdict: violated
    id: "eacfe17e76be3fbc"
  - spec: blog_rules.yaml
    action: "WritesController#tidy_blank"
    property: Post.title.required
    verdict: violated
    id: "aac9f00af20140d2"
  - spec: blog_rules.yaml
    action: "WritesController#tidy_blank"
    property: titles_differ
    verdict: violated
    id: "0077300e714cdea5"
  - spec: blog_rules.yaml
    action: "WritesController#tidy_unvalidated"
    property: Tag.name.unique
    verdict: violated
    id: "e55f220da4d0fce6"
  - spec: blog_rules.yaml
    action: "WritesController#update"
    property: followed_tags_have_names
    verdict: violated
    id: "b10d5456fc34d931"
  - spec: blog_rules.yaml
    action: "WritesController#update_all"
    property: titles_differ
    verdict: violated
    id: "765112e42208cbd5"
  - spec: blog_rules.yaml
    action: "WritesController#update_all_to_nil"
    property: Post.title.required
    verdict: violated
    id: "f855c09ef356ca58"
  - spec: blog_rules.yaml
    action: "WritesController#update_all_to_nil"
    property: titles_differ
    verdict: violated
    id: "860e0fe315c53b77"
  - spec: blog_rules.yaml
    action: "WritesController#update_attribute"
    property: Tag.name.unique
    verdict: violated
    id: "f7831c03e3f88940"
  - spec: blog_rules.yaml
    action: "WritesController#update_attribute"
    property: followed_tags_have_names
    verdict: violated
    id: "4ae2d9e63c211074"
