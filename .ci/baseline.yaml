# Findings that don't fail `coexec check --baseline`. Give any entry a `reason`:
# `--write-baseline` keeps reasons, but not comments.
version: 1
baseline:
  - spec: ../specs/blog.yaml
    action: demote_checked_up_front
    property: an_admin_remains
    verdict: violated
    id: "4a01c82cbe01f9b5"
    reason: a deliberate bug
  - spec: ../specs/blog.yaml
    action: destroy_members_forgetting_replies
    property: Comment.post.required
    verdict: violated
    id: "9f826c86654f8139"
    reason: a deliberate bug
  - spec: ../specs/blog.yaml
    action: destroy_tags
    property: published_posts_are_tagged
    verdict: violated
    id: "1467ffcf85690d3e"
    reason: a deliberate bug
  - spec: ../specs/blog.yaml
    action: merge_tags
    property: published_posts_are_tagged
    verdict: violated
    id: "2670f52a94d4208c"
    reason: a deliberate bug
  - spec: ../specs/crm.yaml
    action: convert_leads_into_account
    property: Note.about.required
    verdict: violated
    id: "034eedf6bd6d68b2"
    reason: a deliberate bug
  - spec: ../specs/crm.yaml
    action: convert_leads_into_account
    property: contact_shares_owner
    verdict: violated
    id: "f78966101bb7feb9"
    reason: a deliberate bug
  - spec: ../specs/crm.yaml
    action: convert_leads_into_account
    property: one_pinned_note
    verdict: violated
    id: "b7900f1a600f4384"
    reason: a deliberate bug
  - spec: ../specs/crm.yaml
    action: spread_over_the_team
    property: contact_shares_owner
    verdict: violated
    id: "9fe8fed4a7e14981"
    reason: a deliberate bug
  - spec: ../specs/delta_covers.yaml
    action: create_each_time
    property: at_most_one_item
    verdict: violated
    id: "0dd99249335642dd"
    reason: a deliberate bug
  - spec: ../specs/failures.yaml
    action: bulk_delete
    property: row_still_exists
    verdict: violated
    id: "72e64f8a59313fab"
    reason: a deliberate bug
  - spec: ../specs/failures.yaml
    action: destroy_campaign
    property: Contact.campaign.resolves
    verdict: violated
    id: "f1874fe6f7ee4f51"
    reason: a deliberate bug
  - spec: ../specs/failures.yaml
    action: destroy_label
    property: Labelling.label.restrict
    verdict: violated
    id: "504e5d87557c33aa"
    reason: a deliberate bug
  - spec: ../specs/failures.yaml
    action: merge
    property: base_survives
    verdict: violated
    id: "0d9d94b8b86ff34c"
    reason: a deliberate bug
  - spec: ../specs/failures.yaml
    action: merge
    property: no_conversation_is_lost
    verdict: violated
    id: "43af89924aefb642"
    reason: a deliberate bug
  - spec: ../specs/failures.yaml
    action: merge
    property: no_memo_is_lost
    verdict: violated
    id: "70919f8a2891fb51"
    reason: a deliberate bug
  - spec: ../specs/failures.yaml
    action: start_with_typed_labels
    property: labelled_once
    verdict: violated
    id: "69d98ad7daf42428"
    reason: a deliberate bug
  - spec: ../specs/folders.yaml
    action: destroy_one_level
    property: File.folder.required
    verdict: violated
    id: "927cff80b768da90"
    reason: a deliberate bug
  - spec: ../specs/folders.yaml
    action: move
    property: no_cycles
    verdict: violated
    id: "81cfe4f5b2b81d57"
    reason: a deliberate bug
  - spec: ../specs/forum.yaml
    action: destroy_user_only
    property: post_has_author
    verdict: violated
    id: "85f2515625e709a9"
    reason: a deliberate bug
  - spec: ../specs/forum.yaml
    action: destroy_user_too_early
    property: post_has_author
    verdict: violated
    id: "6b8d310378106ba5"
    reason: a deliberate bug
  - spec: ../specs/gallery/bulk_delete.yaml
    action: destroy_all
    property: Invoice.customer.restrict
    verdict: violated
    id: "693716b3c1927e20"
    reason: a deliberate bug
  - spec: ../specs/gallery/bulk_delete.yaml
    action: destroy_all
    property: record_found
    verdict: violated
    id: "d4fc0f7cfb547e2f"
    reason: a deliberate bug
  - spec: ../specs/gallery/copy_project.yaml
    action: copy
    property: label_is_local
    verdict: violated
    id: "57a97797a0d29842"
    reason: a deliberate bug
  - spec: ../specs/gallery/deduplicate.yaml
    action: deduplicate
    property: no_address_lost
    verdict: violated
    id: "2ba832f56fc44364"
    reason: a deliberate bug
  - spec: ../specs/gallery/default_address.yaml
    action: import
    property: one_default
    verdict: violated
    id: "c6ae9c20e03bb7ee"
    reason: a deliberate bug
  - spec: ../specs/gallery/digest.yaml
    action: publish
    property: told_once
    verdict: violated
    id: "b0f95249cc1ff2dd"
    reason: a deliberate bug
  - spec: ../specs/gallery/find_or_create.yaml
    action: tag_post
    property: Tag.name.unique
    verdict: violated
    id: "4c8f42b7a9e99c46"
    reason: a deliberate bug
  - spec: ../specs/gallery/last_owner.yaml
    action: demote
    property: has_an_owner
    verdict: violated
    id: "c6a5902f3cf5ddb3"
    reason: a deliberate bug
  - spec: ../specs/gallery/leave_team.yaml
    action: leave
    property: assignee_is_a_member
    verdict: violated
    id: "8b26a8d5a99cfb3a"
    reason: a deliberate bug
  - spec: ../specs/gallery/merge_contacts.yaml
    action: merge
    property: nothing_lost
    verdict: violated
    id: "e382b92d0a3803bf"
    reason: a deliberate bug
  - spec: ../specs/gallery/move_subtree.yaml
    action: move
    property: no_cycles
    verdict: violated
    id: "62f03bde3678c121"
    reason: a deliberate bug
  - spec: ../specs/gallery/polymorphic_key.yaml
    action: destroy_posts
    property: Notification.subject.resolves
    verdict: violated
    id: "396d2c77fd052857"
    reason: a deliberate bug
  - spec: ../specs/gallery/rename_tag.yaml
    action: rename
    property: posts_follow
    verdict: violated
    id: "09ca57db1bb6b9ab"
    reason: a deliberate bug
  - spec: ../specs/gallery/repair_defaults.yaml
    action: repair
    property: one_default
    verdict: violated
    id: "e7c31b0c82601f58"
    reason: a deliberate bug
  - spec: ../specs/gallery/soft_delete.yaml
    action: restore
    property: active_email_is_unique
    verdict: violated
    id: "fd79a50b040cdb19"
    reason: a deliberate bug
  - spec: ../specs/gallery/waiting_list.yaml
    action: cancel
    property: Booking.seat.unique
    verdict: violated
    id: "1681ac41082c8bc2"
    reason: a deliberate bug
  - spec: ../specs/interfering.yaml
    action: drop_guests_after_the_first_seat_goes
    property: one_seat_each
    verdict: violated
    id: "5f431be84e746295"
    reason: a deliberate bug
  - spec: ../specs/pitfalls.yaml
    action: choices_differ_between_iterations
    property: all_or_nothing
    verdict: violated
    id: "cbab9bfc5382ab61"
    reason: a deliberate bug
  - spec: ../specs/pitfalls.yaml
    action: deletes_only_on_the_second_pass
    property: nothing_lost
    verdict: violated
    id: "2509865655cc4267"
    reason: a deliberate bug
  - spec: ../specs/pitfalls.yaml
    action: does_nothing
    property: something_logged
    verdict: violated
    id: "c67624bb7da01773"
    reason: a deliberate bug
  - spec: ../specs/pitfalls.yaml
    action: fails_on_the_second_pass
    property: first_pass_only
    verdict: violated
    id: "ac10af052f8f81e0"
    reason: a deliberate bug
  - spec: ../specs/pitfalls.yaml
    action: link_races_delete
    property: Switch.job.resolves
    verdict: violated
    id: "b2a25fd2ce12fecc"
    reason: a deliberate bug
  - spec: ../specs/pitfalls.yaml
    action: needs_five_jobs
    property: at_most_four
    verdict: violated
    id: "0060704afd793b6e"
    reason: a deliberate bug
  - spec: ../specs/pitfalls.yaml
    action: optional_value_left_out
    property: nothing_lost
    verdict: violated
    id: "a59e6885dabf303e"
    reason: a deliberate bug
  - spec: ../specs/pitfalls.yaml
    action: refusal_in_an_empty_loop
    property: nothing_logged
    verdict: violated
    id: "fc246bafd9569ed8"
    reason: a deliberate bug
  - spec: ../specs/pitfalls.yaml
    action: repeats_make_two_objects
    property: at_most_one
    verdict: violated
    id: "3df6db4c7f3ed390"
    reason: a deliberate bug
  - spec: ../specs/pitfalls.yaml
    action: two_calls_make_two_objects
    property: at_most_one
    verdict: violated
    id: "89f9f0a061b571e8"
    reason: a deliberate bug
  - spec: ../specs/teams.yaml
    action: destroy_user
    property: team_has_owner
    verdict: violated
    id: "e888be1d5a6750a4"
    reason: a deliberate bug
  - spec: ../specs/teams.yaml
    action: invite_without_looking
    property: one_membership_per_pair
    verdict: violated
    id: "9bb1c20109ba831a"
    reason: a deliberate bug
  - spec: ../specs/teams.yaml
    action: merge_users
    property: one_membership_per_pair
    verdict: violated
    id: "50b64f5eee01a1b9"
    reason: a deliberate bug
  - spec: ../specs/transactions.yaml
    action: close_account
    property: Invoice.payer.restrict
    verdict: violated
    id: "fbe3c22c6c7a84f7"
    reason: a deliberate bug
  - spec: ../specs/transactions.yaml
    action: close_account
    property: nobody_is_left_closing
    verdict: violated
    id: "fa9c0cb151ef3a2d"
    reason: a deliberate bug
  - spec: ../specs/transactions.yaml
    action: close_account_if_paid
    property: nobody_is_left_closing
    verdict: violated
    id: "b21b18cd0ba124c2"
    reason: a deliberate bug
  - spec: ../specs/transactions.yaml
    action: move_to_an_unchecked_topic
    property: Post.topic.resolves
    verdict: violated
    id: "db6a8fd12bd1e2dd"
    reason: a deliberate bug
  - spec: ../specs/transactions.yaml
    action: post_as_a_new_user
    property: emails_differ
    verdict: violated
    id: "f02627d73242a4c5"
    reason: a deliberate bug
  - spec: ../specs/transactions.yaml
    action: remove_posts_up_to_a_pinned_one
    property: no_other_post_stays
    verdict: violated
    id: "b5cb319afb2ecd09"
    reason: a deliberate bug
  - spec: ../specs/trees.yaml
    action: add_dependency_checking_one_step
    property: no_task_cycles
    verdict: violated
    id: "01557c20cd66bb18"
    reason: a deliberate bug
  - spec: ../specs/trees.yaml
    action: close_unit_alone
    property: units_reach_a_root
    verdict: violated
    id: "b6327726a1efd18e"
    reason: a deliberate bug
  - spec: ../specs/trees.yaml
    action: destroy_answer
    property: other_answers_stay
    verdict: violated
    id: "7612e36afbc01372"
    reason: a deliberate bug
  - spec: ../specs/trees.yaml
    action: insert_parent_under_any
    property: no_folder_cycles
    verdict: violated
    id: "01d901f0445fd55d"
    reason: a deliberate bug
  - spec: ../specs/trees.yaml
    action: merge_into_any_other
    property: no_folder_cycles
    verdict: violated
    id: "b484fbbcb42a757c"
    reason: a deliberate bug
  - spec: ../specs/trees.yaml
    action: move_all_checking_children
    property: no_folder_cycles
    verdict: violated
    id: "034d547384094e79"
    reason: a deliberate bug
  - spec: ../specs/trees.yaml
    action: move_page_and_children
    property: same_workspace_as_parent
    verdict: violated
    id: "9e812b1819144b1c"
    reason: a deliberate bug
  - spec: ../specs/trees.yaml
    action: purge_spam_keeping_the_rest
    property: only_spam_goes
    verdict: violated
    id: "26936be0e52bc8de"
    reason: a deliberate bug
  - spec: ../specs/trees.yaml
    action: restore_subtree
    property: trash_holds_whole_subtrees
    verdict: violated
    id: "a9a7880486010d29"
    reason: a deliberate bug
  - spec: ../specs/trees.yaml
    action: trash_one_level
    property: trash_holds_whole_subtrees
    verdict: violated
    id: "586f40bdf8f963ec"
    reason: a deliberate bug
