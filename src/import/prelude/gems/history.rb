# Gems: paper_trail audited
# A row of history is tied to its record by no rule, so those that these gems add change no verdict.
{ "PaperTrail::Version" => "versions", "Audited::Audit" => "audits" }.each do |name, table|
  Coexec.gem_model(name, table) do
    define_singleton_method(:__history?) { true }
    inert :item, :auditable, :reify, :revision, gives: :anything
    inert :changeset
  end
end

[PaperTrail, Audited].each { |library| library.extend(Coexec::Quiet) }

#: (*untyped) ?{ () -> untyped } -> untyped
def PaperTrail.request(*) = block_given? ? yield : Coexec::Silent.new

#: (untyped) { () -> untyped } -> untyped
def (Audited::Audit).as_user(_user) = yield

Coexec.writers :leading_back, :item, :reify, :auditable, :associated, :revision, :user
Coexec.writers :primitive, :save_with_version, :touch_with_version

class Coexec::Data
  #: () -> untyped
  def undo = Coexec.gap("`undo` of what may be an audit")
end

class ActiveRecord::Base
  class << self
    #: (?versions: untyped, ?class_name: String?, **untyped) -> void
    def has_paper_trail(versions: {}, class_name: nil, **)
      own = versions.is_a?(Hash) ? versions : { name: versions }
      __keep_history(own[:name] || :versions, own[:class_name] || class_name || "PaperTrail::Version")
      define_singleton_method(:versions_association_name) { own[:name] || :versions }
      attr_accessor :paper_trail_event

      inert :paper_trail, gives: :anything
      inert :version, gives: :apart unless has_attribute?(:version) || method_defined?(:version)
    end

    #: (?comment_required: bool, **untyped) -> void
    def audited(comment_required: false, **)
      __keep_history(:audits, "Audited::Audit")
      attr_accessor :audit_comment

      inert :revision, :revisions, :revision_at, gives: :anything
      [self, singleton_class].product(%i[without_auditing with_auditing]).each do |holder, name|
        holder.define_method(name) { |&block| block.call }
      end
      Coexec.once_loaded { __on_change { after_audit if Coexec.maybe } if method_defined?(:after_audit) }
      return unless comment_required

      validate { errors.add if audit_comment.blank? && Coexec.maybe }
      before_destroy { throw :abort if audit_comment.blank? && Coexec.maybe }
    end

    #: () -> void
    def has_associated_audits = define_method(:associated_audits) { Audited::Audit.all.having }

    #: (Symbol, String) -> void
    def __keep_history(name, class_name)
      holder = Coexec.own_module
      holder.define_method(name) { class_name.to_s.constantize.all.having }
      include holder
      Coexec.once_loaded do
        model = class_name.to_s.constantize
        __on_change { Coexec.gap("the callbacks of a row of history") } if (model.__heir || model).__acts_when_made?
      end
    end

    #: () { () -> void } -> void
    def __on_change(&block) = %i[save destroy].each { |event| set_callback(event, :after, prepend: true, &block) }

    #: () -> bool
    def __acts_when_made?
      %i[validation save create commit].any? { |event| __callbacks_for(event).any? { |each| !each.association } }
    end
  end
end

class ActionController::Metal
  #: () -> void
  def set_paper_trail_whodunnit = user_for_paper_trail

  #: () -> untyped
  def user_for_paper_trail = try(:current_user).then { Coexec.unknown }
end
