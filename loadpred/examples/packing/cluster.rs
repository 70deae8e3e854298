//! The scheduler. It is the same whatever sizes the machines.

use std::{mem, ops::AddAssign};

use loadpred::Result;

use crate::{
    sizing::Sizing,
    vms::{Both, Moment},
};

/// A machine is emptied only onto machines that then need at most this share, so that VMs don't
/// move straight back.
const ROOM_TO_CONSOLIDATE: f64 = 0.9;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bill {
    pub(crate) hours: f64,
    /// The times that a machine's CPU or memory ran out, at most once a round.
    pub(crate) overloads: usize,
    pub(crate) migrations: usize,
}

impl AddAssign for Bill {
    fn add_assign(&mut self, round: Self) {
        self.hours += round.hours;
        self.overloads += round.overloads;
        self.migrations += round.migrations;
    }
}

pub(crate) struct Cluster<S> {
    sizing: Both<S>,
    /// The VMs on each machine that is switched on.
    machines: Vec<Vec<usize>>,
}

impl<S: Sizing> Cluster<S> {
    pub(crate) fn new(sizing: S) -> Self {
        Self { sizing: [sizing.clone(), sizing], machines: Vec::new() }
    }

    /// Places the VMs for the coming round, and then sees how that went.
    pub(crate) fn run_round(&mut self, moment: &Moment<'_>) -> Result<Bill> {
        let mut round = Round::new(&self.sizing, moment)?;
        let mut homeless: Vec<_> =
            (0..round.vms.len()).filter(|_| self.machines.is_empty()).collect();
        for mut vms in mem::take(&mut self.machines) {
            homeless.extend(round.evict(&mut vms)?);
            round.machines.push(round.machine(vms)?);
        }
        round.place_or_switch_on(&mut homeless)?;
        let migrations = homeless.len() + round.consolidate()?;

        let mut bill = Bill { migrations, ..Bill::default() };
        for Machine { vms, load } in round.machines {
            let peaks = moment.coming_peak(&vms);
            for ((sizing, load), peak) in self.sizing.iter_mut().zip(&load).zip(peaks) {
                sizing.learn(load, peak)?;
            }
            bill.hours += moment.hours;
            bill.overloads += usize::from(peaks.iter().any(|&peak| peak > 1.0));
            self.machines.push(vms);
        }
        Ok(bill)
    }
}

#[derive(Clone)]
struct Machine<L> {
    vms: Vec<usize>,
    load: Both<L>,
}

struct Round<'a, S: Sizing> {
    sizing: &'a Both<S>,
    /// Each VM's load, and the share of a machine that it needs alone.
    vms: Vec<(Both<S::Load>, f64)>,
    machines: Vec<Machine<S::Load>>,
}

impl<'a, S: Sizing> Round<'a, S> {
    fn new(sizing: &'a Both<S>, moment: &Moment<'_>) -> Result<Self> {
        let mut round = Self { sizing, vms: Vec::new(), machines: Vec::new() };
        for (cpu, memory) in moment.vms[0].iter().zip(&moment.vms[1]) {
            let load = [sizing[0].load(cpu), sizing[1].load(memory)];
            let need = round.need(&load, None)?;
            round.vms.push((load, need));
        }
        Ok(round)
    }

    /// The share of a machine that is needed of the scarcer resource.
    fn need(&self, load: &Both<S::Load>, candidate: Option<usize>) -> Result<f64> {
        let of = |n: usize| self.sizing[n].need(&load[n], candidate.map(|vm| &self.vms[vm].0[n]));
        Ok(of(0)?.max(of(1)?))
    }

    /// A machine with these VMs, of which there is at least one.
    fn machine(&self, vms: Vec<usize>) -> Result<Machine<S::Load>> {
        let mut machine = Machine { vms: vec![vms[0]], load: self.vms[vms[0]].0.clone() };
        vms.into_iter().skip(1).try_for_each(|vm| Self::put(&mut machine, vm, &self.vms[vm].0))?;
        Ok(machine)
    }

    fn put(machine: &mut Machine<S::Load>, vm: usize, load: &Both<S::Load>) -> Result<()> {
        machine.vms.push(vm);
        machine.load.iter_mut().zip(load).try_for_each(|(sum, load)| S::add(sum, load))
    }

    fn largest_first(&self, vms: &mut [usize]) {
        vms.sort_by(|&a, &b| self.vms[b].1.total_cmp(&self.vms[a].1));
    }

    /// Takes VMs off a machine that is about to overload: each time the smallest that is as large
    /// as the excess, or else the largest.
    fn evict(&self, vms: &mut Vec<usize>) -> Result<Vec<usize>> {
        let mut evicted = Vec::new();
        self.largest_first(vms);
        while vms.len() > 1 {
            let excess = self.need(&self.machine(vms.clone())?.load, None)? - 1.0;
            if excess <= 0.0 {
                break;
            }
            let place = vms.iter().rposition(|&vm| self.vms[vm].1 >= excess);
            evicted.push(vms.remove(place.unwrap_or(0)));
        }
        Ok(evicted)
    }

    /// Puts a VM on the machine that it fills best without passing `most`, if there is one.
    fn place(&mut self, vm: usize, most: f64) -> Result<bool> {
        let mut best = None;
        for (place, machine) in self.machines.iter().enumerate() {
            let need = self.need(&machine.load, Some(vm))?;
            if need <= most && best.is_none_or(|(_, fullest)| need > fullest) {
                best = Some((place, need));
            }
        }
        let Some((place, _)) = best else { return Ok(false) };
        Self::put(&mut self.machines[place], vm, &self.vms[vm].0).map(|()| true)
    }

    fn place_or_switch_on(&mut self, vms: &mut [usize]) -> Result<()> {
        self.largest_first(vms);
        for &vm in &*vms {
            if !self.place(vm, ROOM_TO_CONSOLIDATE)? && !self.place(vm, 1.0)? {
                self.machines.push(self.machine(vec![vm])?);
            }
        }
        Ok(())
    }

    /// Switches off the emptiest machine for as long as its VMs fit elsewhere. Returns how many moved.
    fn consolidate(&mut self) -> Result<usize> {
        let mut moved = 0;
        loop {
            let needs = self.machines.iter().map(|machine| self.need(&machine.load, None));
            let needs = needs.collect::<Result<Vec<_>>>()?;
            let emptiest = (0..needs.len()).min_by(|&a, &b| needs[a].total_cmp(&needs[b]));
            let Some(emptiest) = emptiest else { return Ok(moved) };
            let before = self.machines.clone();
            let mut vms = self.machines.remove(emptiest).vms;
            self.largest_first(&mut vms);
            for &vm in &vms {
                if !self.place(vm, ROOM_TO_CONSOLIDATE)? {
                    self.machines = before;
                    return Ok(moved);
                }
            }
            moved += vms.len();
        }
    }
}
