module Pre; def v = [:pre, *super]; end
module Inc; def v = [:inc, *super]; end
module Inc2; def v = [:inc2, *super]; end
class Bas; X = 1; @@c = 1; def v = [:base]; def self.c = @@c; def x = X; def y = self.class::X; def kw(a, b: 2) = [a, b]; def blk = block_given? ? yield : 0; protected def pro = 1; private def pri = 1; end
class Kid < Bas; X = 2; prepend Pre; include Inc, Inc2; def v = [:kid, *super]; def self.c=(v); @@c = v; end; def kw(a, b: 3) = (a = 9; super); def blk = super(&nil); end
class Ali < Bas; alias old_v v; def v = [:ali, *old_v]; end
class Und < Bas; undef_method :v; end
class Rem < Bas; def v = [:rem]; remove_method :v; end
class Mm; def method_missing(n, *a) = n.to_s.start_with?("x") ? n : super; def respond_to_missing?(n, _ = false) = n.to_s.start_with?("x"); end
class Cmp; include Comparable; attr_reader :n; def initialize(n) = @n = n; def <=>(o) = n <=> o.n; end
class Eq; def ==(o) = true; end
class Hs; attr_reader :n; def initialize(n) = @n = n; def eql?(o) = n == o.n; def hash = n.hash; end
class En; include Enumerable; def each; yield 1, 2; yield 3, 4; end; end
class Ary; def to_ary = [1, 2]; end
class Pr; def to_proc = ->(x) { x + 1 }; end
class Str; def to_s = "s"; def to_str = "t"; end
class Bang; def ! = true; end
class Nil; def nil? = true; def blank? = true; end
class Setr; def a=(v); 5; end; def []=(k, v); 6; end; end
class Case; def self.===(o) = o == 1; end
class Newer; def self.new(*) = 7; end
class Copy; attr_accessor :a; def initialize_copy(o) = @a = 2; end
class Err < StandardError; attr_reader :code; def initialize(code = 3) = (@code = code; super("m")); end
class Err2 < StandardError; def self.===(e) = true; end
class Rf; def x = 1; end
module Ref; refine Integer do def foo = 8 end; refine Rf do def x = 11 end; end
class UsesRef; using Ref; def a = 1.foo; def b = Rf.new.x; end
module Mf; module_function; def a = 1; end
module Cn; extend ActiveSupport::Concern; included { @inc = 1 }; class_methods { def k = @inc }; end
class Cc; include Cn; class_attribute :ca, default: 1; cattr_accessor :cb, default: 1; mattr_accessor :cl, default: []; thread_mattr_accessor :tm; delegate :size, to: :list, allow_nil: true; def list = nil; delegate_missing_to :inner; def inner = [1]; end
class Cd < Cc; end
class Cur < ActiveSupport::CurrentAttributes; attribute :a, :b; def a=(v); super; self.b = v; end; end
class Form; include ActiveModel::Model; include ActiveModel::Attributes; include ActiveModel::Dirty; attribute :n, :integer, default: 1; attribute :b, :boolean; attribute :s, :string; validates :n, numericality: { greater_than: 0 }; end
class Dec < SimpleDelegator; def v = [:dec, *super]; end
Pt = Struct.new(:a, :b) { def sum = a + b }
Kw = Struct.new(:a, keyword_init: true)
class Inh; def self.inherited(k) = (super; (@l ||= []) << k); def self.l = @l; end
class Inh2 < Inh; end
module Outer; Y = 1; class In; def y = Y; end; end
class Outer::In2; Y = 2; def y = Y; end
class Mem; def a = (@n = (@n || 0) + 1); def b = defined?(@b) ? @b : (@b = nil; a; @b); def n = @n; end
class Opt; def a(h = {}, k: 1) = [h.size, k]; def b(*r, **k) = [r.size, k.size]; def c(h) = h.size; def d(a, b = 2, *r, z) = [a, b, r.size, z]; def e(if:) = binding.local_variable_get(:if); def f = __method__; def g(&b) = b.arity; end
class Lst < Array; def first = :mine; end
class Hh < Hash; def [](k) = super(k.to_s); end
class Lst2 < Array; def initialize(all) = super(all).compact!; end
