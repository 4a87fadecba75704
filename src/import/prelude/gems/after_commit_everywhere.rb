# Gems: after_commit_everywhere
module AfterCommitEverywhere
  def after_commit(**, &block) = ActiveRecord.after_all_transactions_commit(&block)
  def in_transaction? = !!ActiveRecord::Transaction.current

  extend self
end
