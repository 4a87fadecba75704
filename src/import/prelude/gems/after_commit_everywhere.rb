# Gems: after_commit_everywhere
module AfterCommitEverywhere
  class NotInTransaction < RuntimeError; end

  #: (?without_tx: Symbol, **untyped) { () -> void } -> void
  def after_commit(without_tx: nil, **, &block)
    return ActiveRecord::Transaction.current.after_commit(&block) if in_transaction?

    without_tx == :raise ? raise(NotInTransaction) : yield
  end

  #: (?without_tx: Symbol, **untyped) { () -> void } -> void
  def before_commit(without_tx: nil, **)
    return Coexec.gap("a block for `before_commit`") if in_transaction?

    without_tx == :raise ? raise(NotInTransaction) : yield
  end

  #: (**untyped) { () -> void } -> void
  def after_rollback(**) = in_transaction? ? Coexec.gap("a block for `after_rollback`") : raise(NotInTransaction)

  #: (*untyped) -> bool
  def in_transaction?(*) = !!ActiveRecord::Transaction.current&.joins?(false)

  # Unlike an inner `transaction`, it lets a rollback through to the outer one.
  #: (?requires_new: bool, **untyped) { () -> untyped } -> untyped
  def in_transaction(requires_new: false, **, &block)
    in_transaction? && !requires_new ? yield : ActiveRecord::Transaction.run(requires_new: requires_new, &block)
  end

  extend self

  RAISE = :raise
  EXECUTE = :execute
  WARN_AND_EXECUTE = :warn_and_execute
end
