//! Chooses the values that a producer stores for a consumer, as a minimum cut.
//!
//! For each of the consumer's values there are two questions: does the consumer still *compute* it,
//! and does it *need* it, as an operand or to store? Each question is a vertex of a flow network, and
//! a vertex on the sink's side of the cut means yes. The arcs make a cut cost what the answers do:
//!
//! | answers | cost |
//! |---|---|
//! | it computes a value that the producer has too | the value's price, since the work is done twice |
//! | it needs a value and does not compute it | a new plane, or one load if a plane holds it already |
//! | it computes a value and does not need its operand | unlimited: that is impossible |
//! | it does not need a value that it stores | unlimited |
//! | it computes an operand of a value that moves to the producer | the operand's price, since both then compute it |
//!
//! Work that only the consumer did costs the same in either pass, so it is free to move.

use crate::Value;

use super::Sharer;
use super::costs::OP;
use super::flow::{Network, SINK, UNLIMITED};
use super::values::Body;

/// How one of the consumer's values takes part in the network.
#[derive(Clone, Copy)]
enum Role {
    /// It depends on a plane that is written too late for the producer, or on work that a branch skips there. So it stays
    /// in the consumer.
    Pinned,
    /// It depends on one axis at most, so that both passes may have it for nothing.
    Free,
    /// The cut decides. `computed` is the vertex of its first question, and the next vertex that of
    /// its second. Computing it in the producer as well would cost at most `to_repeat`.
    Open { computed: u32, to_repeat: u64 },
}

impl Sharer<'_> {
    /// The values that `consumer` had best load, at this price for a new plane.
    pub(super) fn cut(&mut self, producer: &Body, consumer: &Body, plane_price: u64) -> Option<Vec<Value>> {
        self.fuel.spend(consumer.values.len())?;
        let (network, roles) = self.network(producer, consumer, plane_price);
        let is_with_sink = network.sink_side(&mut self.fuel)?;
        let mut cut = Vec::new();
        consumer.cone(consumer.stored(), self.nodes, |value| {
            let role = roles[consumer.places[&value]];
            let is_loaded = matches!(role, Role::Open { computed, .. } if !is_with_sink[computed as usize]);
            cut.extend((is_loaded && !consumer.loads.contains_key(&value)).then_some(value));
            is_loaded
        });
        Some(cut)
    }

    fn network(&self, producer: &Body, consumer: &Body, plane_price: u64) -> (Network, Vec<Role>) {
        let (mut network, mut roles) = (Network::new(), Vec::<Role>::with_capacity(consumer.values.len()));
        let need = |network: &mut Network, role: Role, by: u32| {
            if let Role::Open { computed, .. } = role {
                network.connect(computed + 1, by, UNLIMITED);
            }
        };
        let mut args = Vec::new();
        for &value in &consumer.values {
            args.clear();
            args.extend(consumer.args(value, self.nodes).iter().map(|arg| roles[consumer.places[arg]]));
            let (cost, loaded_from) = (self.costs[value.index()], consumer.loads.get(&value).copied());
            let own_cost = if loaded_from.is_some() { OP } else { cost.each_texel };
            let is_unwritten = |plane| self.planes.writer(plane) >= producer.pass;
            let is_late = loaded_from.map_or_else(|| self.nodes[value.index()].reads(is_unwritten), is_unwritten)
                || args.iter().any(|arg| matches!(arg, Role::Pinned));
            let is_common = producer.has(value);
            // In the producer it would be a second use under another condition, which no branch could then skip.
            let spoils_a_branch = |&arg: &Value| self.costs[arg.index()].is_skippable && producer.has(arg);

            roles.push(if own_cost == 0 {
                Role::Free
            } else if !is_common && (is_late || consumer.args(value, self.nodes).iter().any(spoils_a_branch)) {
                args.iter().for_each(|&arg| need(&mut network, arg, SINK));
                Role::Pinned
            } else {
                let [computed, needed] = [if is_common { own_cost } else { 0 }, 0].map(|cost| network.vertex(cost));
                let price = match self.planes.holding(value, consumer.pass) {
                    _ if !cost.is_storable => UNLIMITED,
                    Some(_) => OP,
                    None => plane_price,
                };
                network.connect(computed, needed, price);
                let mut to_repeat = if is_common { 0 } else { own_cost };
                for &arg in &args {
                    need(&mut network, arg, computed);
                    // If this value moves and its operand stays, both passes compute the operand.
                    if let (Role::Open { computed: operand, to_repeat: more @ 1.. }, false) = (arg, is_common) {
                        network.connect(computed, operand, more);
                        to_repeat = UNLIMITED.min(to_repeat + more);
                    }
                }
                Role::Open { computed, to_repeat }
            });
        }
        consumer.stored().for_each(|value| need(&mut network, roles[consumer.places[&value]], SINK));
        (network, roles)
    }
}
