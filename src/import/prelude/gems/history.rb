# Gems: paper_trail audited
# A row of history is tied to its record by no rule, so those that these gems add change no verdict.
{ "PaperTrail::Version" => "versions", "Audited::Audit" => "audits" }.each do |name, table|
  Coexec.gem_model(name, table) do
    def self.__history? = true
    def item = Coexec.anything
    alias_method :auditable, :item
    alias_method :reify, :item
    inert :changeset
  end
end

[PaperTrail, Audited].each { |library| library.extend(Coexec::Quiet) }
def PaperTrail.request(*) = block_given? ? yield : Coexec::Silent.new

class ActiveRecord::Base
  def self.has_paper_trail(**)
    inert :versions, :version, gives: :apart
    define_method(:paper_trail) { Coexec.anything }
  end

  def self.audited(**)
    inert :audits, :audit_comment=, :own_and_associated_audits, gives: :apart
    [self, singleton_class].each { |holder| holder.define_method(:without_auditing) { |&block| block.call } }
  end

  singleton_class.inert :has_associated_audits
end

ActionController::Metal.inert :set_paper_trail_whodunnit
