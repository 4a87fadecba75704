//! Entities and their fields.

use super::dice::Dice;
use super::types::{ENUM_VALUES, Kind, Mask, Term};
use super::{Lines, indented, section};

pub struct Schema {
    pub entities: Vec<Entity>,
    pub fields: Vec<Field>,
}

#[derive(Clone, Copy)]
pub struct Entity {
    pub name: &'static str,
    parent: Option<&'static str>,
    /// Its own bit, or nothing if it is abstract.
    pub own: Mask,
    /// With its subtypes.
    pub members: Mask,
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub owner: Entity,
    pub kind: Kind,
    pub single: bool,
    pub inverse: Option<String>,
    pub required: bool,
    unique: bool,
    on_delete: Option<&'static str>,
    may_dangle: bool,
    /// The type as it is written, less `set`.
    written: String,
}

impl Entity {
    pub fn all(self) -> Term {
        Term::new(self.name, Kind::Objects(self.members), false)
    }
}

impl Schema {
    pub fn generate(dice: &mut Dice) -> Self {
        let mut schema = Self {
            entities: hierarchy(dice),
            fields: Vec::new(),
        };
        let count = dice.roll(2..=4);
        for index in 0..count {
            let field = if index > 0 && index + 1 == count && dice.chance(20) {
                schema.namesake(dice)
            } else {
                None
            };
            let mut field = field.unwrap_or_else(|| schema.field(dice, index));
            schema.choose_options(dice, &mut field, index);
            schema.fields.push(field);
        }
        schema
    }

    /// The first field is always a link.
    fn field(&self, dice: &mut Dice, index: u32) -> Field {
        let (written, kind) = match dice.roll(1..=100) {
            roll if index == 0 || roll <= 35 => self.object_type(dice),
            36..=65 => ("bool".to_owned(), Kind::Bool),
            66..=82 => enum_type(dice.one_of([0b011, 0b011, 0b110, 0b111])),
            _ => ("value".to_owned(), Kind::Value),
        };
        let (stem, can_be_set) = match kind {
            Kind::Objects(_) => ("link", true),
            Kind::Value => ("key", true),
            Kind::Enum(_) => ("state", false),
            Kind::Bool => ("flag", false),
        };
        Field {
            name: format!("{stem}{index}"),
            owner: self.entity(dice),
            kind,
            single: !(can_be_set && dice.chance(30)),
            inverse: None,
            required: false,
            unique: false,
            on_delete: None,
            may_dangle: false,
            written,
        }
    }

    /// A field of the same name and type as an earlier one, on an unrelated owner.
    fn namesake(&self, dice: &mut Dice) -> Option<Field> {
        let field = dice.pick(&self.fields)?;
        let unrelated = |entity: &&Entity| entity.members & field.owner.members == 0;
        let owner = *dice.pick(self.entities.iter().filter(unrelated))?;
        Some(Field {
            owner,
            ..field.clone()
        })
    }

    fn choose_options(&self, dice: &mut Dice, field: &mut Field, index: u32) {
        let is_link = field.kind.objects() != 0;
        field.required = field.kind != Kind::Bool && dice.chance(30);
        field.unique = match field.kind {
            Kind::Bool => false,
            Kind::Value => dice.chance(45),
            _ => dice.chance(12),
        };
        field.inverse = (is_link && dice.chance(70)).then(|| format!("back{index}"));
        let policies = [
            (35, None),
            (5, Some("nullify")),
            (35, Some("cascade")),
            (15, Some("restrict")),
            (25, Some("dangle")),
        ];
        field.on_delete = dice.weighted(policies).flatten().filter(|_| is_link);
        field.may_dangle = field.on_delete == Some("dangle") && dice.chance(60);
    }

    pub fn entity(&self, dice: &mut Dice) -> Entity {
        *dice.pick(&self.entities).expect("a schema has entities")
    }

    /// An entity type or a union, as written and as a kind.
    pub fn object_type(&self, dice: &mut Dice) -> (String, Kind) {
        let (first, second) = (self.entity(dice), self.entity(dice));
        if first.members & second.members == 0 && dice.chance(25) {
            let written = format!("{} | {}", first.name, second.name);
            return (written, Kind::Objects(first.members | second.members));
        }
        (first.name.to_owned(), Kind::Objects(first.members))
    }

    /// Everything that one field or inverse leads to from `from`.
    pub fn steps(&self, from: &Term) -> Vec<Term> {
        let mut steps: Vec<Term> = Vec::new();
        let mut add = |name: &str, kind: Kind, single: bool| {
            let text = format!("{from}.{name}");
            if steps.iter().all(|step| step.text != text) {
                steps.push(Term::new(text, kind, single && from.single));
            }
        };
        for field in &self.fields {
            if field.owner.members & from.kind.objects() != 0 {
                add(&field.name, field.kind, field.single);
            }
            if let Some(inverse) = &field.inverse
                && field.kind.objects() & from.kind.objects() != 0
            {
                add(inverse, Kind::Objects(field.owner.members), false);
            }
        }
        steps
    }

    /// The links that can be followed again from where they lead.
    pub fn recursive_fields(&self) -> Vec<Field> {
        let recursive = |field: &&Field| field.owner.members & field.kind.objects() != 0;
        self.fields.iter().filter(recursive).cloned().collect()
    }

    /// Each field and inverse that leads to objects: its name with a type, its start and its end.
    pub fn links(&self) -> Vec<(String, Kind, Kind)> {
        let mut links = Vec::new();
        for field in self.fields.iter().filter(|field| field.kind.objects() != 0) {
            let owners = Kind::Objects(field.owner.members);
            links.push((field.full_name(), owners, field.kind));
            let target = (self.entities.iter())
                .find(|entity| entity.all().kind.fits(field.kind) && entity.own != 0);
            if let Some((target, inverse)) = target.zip(field.inverse.as_ref()) {
                links.push((format!("{}.{inverse}", target.name), field.kind, owners));
            }
        }
        links
    }

    /// The rows with a stale key, for each `dangle` field and each type that has it.
    pub fn stale_sets(&self) -> Vec<Term> {
        let mut sets = Vec::new();
        for field in self.fields.iter().filter(|f| f.dangles()) {
            for entity in &self.entities {
                let has_it =
                    entity.name == field.owner.name || entity.parent == Some(field.owner.name);
                let text = format!("stale({}.{})", entity.name, field.name);
                sets.extend(has_it.then(|| Term::new(text, entity.all().kind, false)));
            }
        }
        sets
    }

    pub fn may_dangle(&self) -> Lines {
        let fields = self.fields.iter().filter(|field| field.may_dangle);
        section(
            "may_dangle",
            fields
                .map(|field| format!("- {}", field.full_name()))
                .collect(),
        )
    }

    pub fn restrict_properties(&self) -> Vec<String> {
        let fields = self.fields.iter();
        fields
            .filter(|field| field.on_delete == Some("restrict"))
            .map(|field| format!("{}.{}.restrict", field.owner.name, field.name))
            .collect()
    }

    pub fn yaml(&self, methods: &[Lines]) -> Lines {
        let mut lines = Lines::new();
        for (index, entity) in self.entities.iter().enumerate() {
            let mut keys = Lines::new();
            keys.extend((entity.own == 0).then(|| "abstract: true".to_owned()));
            keys.extend(entity.parent.map(|parent| format!("extends: {parent}")));
            let own = self.fields.iter().filter(|f| f.owner.name == entity.name);
            keys.extend(section("fields", own.map(Field::yaml).collect()));
            keys.extend(methods.get(index).into_iter().flatten().cloned());
            lines.push(format!("{}:", entity.name));
            lines.extend(indented(keys));
        }
        lines
    }
}

impl Field {
    pub fn dangles(&self) -> bool {
        self.on_delete == Some("dangle")
    }

    fn full_name(&self) -> String {
        format!("{}.{}", self.owner.name, self.name)
    }

    fn yaml(&self) -> String {
        let ty = format!("{}{}", if self.single { "" } else { "set " }, self.written);
        let options = [
            self.inverse.as_ref().map(|name| format!("inverse: {name}")),
            self.required.then(|| "required: true".to_owned()),
            self.unique.then(|| "unique: true".to_owned()),
            self.on_delete.map(|policy| format!("on_delete: {policy}")),
        ];
        let options: Vec<_> = options.into_iter().flatten().collect();
        if options.is_empty() {
            return format!("{}: {ty}", self.name);
        }
        format!("{}: {{type: {ty}, {}}}", self.name, options.join(", "))
    }
}

fn hierarchy(dice: &mut Dice) -> Vec<Entity> {
    let entity = |name, parent, own, members| Entity {
        name,
        parent,
        own,
        members,
    };
    let mut entities = vec![entity("User", None, 0b001, 0b001)];
    entities.extend(match dice.roll(1..=100) {
        1..=55 => vec![entity("Post", None, 0b010, 0b010)],
        56..=68 => vec![
            entity("Post", None, 0b010, 0b010),
            entity("Tag", None, 0b100, 0b100),
        ],
        69..=85 => vec![
            entity("Post", None, 0b010, 0b110),
            entity("Reply", Some("Post"), 0b100, 0b100),
        ],
        _ => vec![
            entity("Item", None, 0, 0b110),
            entity("Post", Some("Item"), 0b010, 0b010),
            entity("Tag", Some("Item"), 0b100, 0b100),
        ],
    });
    entities
}

/// The values in `mask`, each as an expression.
pub fn enum_values(mask: Mask) -> impl Iterator<Item = Term> {
    (0..ENUM_VALUES.len())
        .filter(move |bit| mask >> bit & 1 == 1)
        .map(|bit| Term::new(ENUM_VALUES[bit], Kind::Enum(1 << bit), true))
}

pub fn enum_type(mask: Mask) -> (String, Kind) {
    let values: Vec<_> = enum_values(mask).map(|value| value.text).collect();
    (format!("[{}]", values.join(", ")), Kind::Enum(mask))
}
