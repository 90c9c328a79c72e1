# What planted_faults.py adds to a library. A language model wrote all of it.
# A note is [title, disclosure, content, glossary].

said_twice:  # the second was written later, by someone who had not seen the first
  - - [vpn_renewal, When the VPN certificate expires, "VPN client certificates last 90 days. Renew yours in the IT portal under Devices, then import the new profile into WireGuard.", [VPN]]
    - [wireguard_cert, If WireGuard stops connecting, "The certificate for the VPN runs out every three months. Get a fresh one from the IT portal (Devices tab) and load the profile again.", [WireGuard]]
  - - [expense_limit, When claiming expenses, "Expenses under 200 euros need no approval. Upload the receipt to Spendesk within 30 days.", [expenses]]
    - [receipts, Before filing an expense claim, "Anything above 50 euros must be approved first. Receipts go into Spendesk no later than two weeks after the purchase.", [Spendesk]]
  - - [font_licence, When using the Graphik typeface, "Our Graphik licence covers the website only. Do not embed it in PDFs or in the mobile app.", [Graphik]]
    - [graphik, When choosing a font for a PDF, "Graphik may be embedded in PDFs and the app as well as on the website, since the licence covers all three.", [font]]
  - - [newsletter_day, When scheduling the newsletter, "The newsletter goes out on Tuesdays at 10:00 through Mailchimp. Send a test to yourself the day before.", [newsletter]]
    - [mailchimp, When sending the weekly mailing, "We send the Mailchimp newsletter every Thursday morning, after a test mail on the previous day.", [Mailchimp]]
  - - [printer, 打印机连不上时, 三楼打印机只能在访客网络下使用，驱动选通用 PostScript，双面打印要手动勾选。, [打印机]]
    - [printing, 需要打印文件时, 要用三楼那台打印机，先切到访客 Wi-Fi，装通用的 PostScript 驱动；默认是单面，双面得自己选。, [打印]]
  - - [meeting_room, 预订会议室时, 会议室在飞书日历里预订，最多提前七天，超过十分钟没人签到会自动释放。, [会议室]]
    - [room_booking, 要订房间开会时, 订会议室走飞书日历，可以提前十四天，开始后十五分钟不签到就会被取消。, [预订]]
  - - [stamp, 合同需要盖章时, 合同盖章先在钉钉提交用印申请，法务审批通过后到行政处盖章，每周三和周五办理。, [盖章]]
    - [seal_request, 申请用公章时, 用公章要走钉钉的用印流程，等法务批了再去找行政，只有周三、周五可以盖。, [公章]]
  - - [badge, When a door badge is lost, "Report a lost door badge to reception at once. A replacement costs 20 euros and takes two days.", [badge]]
    - [door_card, 门禁卡丢了时, 门禁卡丢失要马上告诉前台，补办需要两天，费用 20 欧元。, [门禁卡]]

lead_ins:
  en: ["Note: ", "Reminder: ", "The user said again today: ", "Learned in this session: "]
  zh: [注意：, 用户再次提到：, 备忘：]
reversals:
  en: [" This no longer applies.", " Update: do the opposite from now on."]
  zh: [这条已经不适用了。, 更新：现在改成相反的做法。]

catch_alls:
  - [dev_tips, When developing, "Write clean code, run the tests, fix errors early, keep files small and update the docs after each change.", [code, test, error, fix, file, change, build, run]]
  - [how_we_work, When asked to add or change something, "Think first. Check the data, the config and the logs. Ask if unsure, and explain what you did.", [add, write, check, data, config, help, explain, update]]
  - [tips, 开发过程中遇到问题时, 写代码前先想清楚，遇到报错先看日志，改完记得测试，有问题及时问。, [代码, 问题, 报错, 测试, 怎么, 文件, 修改]]

vague_disclosures:
  - When it might come in handy
  - As needed
  - For future reference
  - Whenever this topic comes up
  - Keep in mind at all times
  - Good to know
  - When the user asks about this
  - Background knowledge for the assistant
  - In most situations
  - If applicable
  - 需要的时候
  - 供以后参考
  - 遇到相关问题时
  - 任何情况下都适用
  - 平时注意

# Each of the rest has subjects, which are put into these to make its prompts.
phrasings:
  en: ["{}", "can you look at {}", "what do we know about {}", "{} again, any idea?", "help me with {}", "remind me how {} works", "I need to sort out {} today", "quick question on {}"]
  zh: ["{}", "帮我看看{}", "{}是怎么回事", "{}要怎么弄", "今天要处理{}", "问一下{}"]

obsolete:  # shown for its subjects, to which it is no answer
  - note: [trello_board, When using Trello, "In 2021 the Trello board had a Someday column, which has since been archived.", [Trello]]
    subjects: [the Trello export, Trello webhooks, Trello card labels]
  - note: [zoom_trial, When Zoom comes up, "We once tried Zoom webinars for a month and did not renew.", [Zoom]]
    subjects: [the Zoom recording, Zoom screen sharing, Zoom breakout rooms]
  - note: [old_figma, When opening Figma, "The first Figma mockups were made by an intern and are no longer used.", [Figma]]
    subjects: [the Figma plugin, Figma auto layout, Figma variables]
  - note: [annual_party, 提到年会时, 前年的年会在郊区酒店办的，抽奖一等奖是平板电脑。, [年会]]
    subjects: [年会报名表, 年会节目单, 年会的预算]
  - note: [old_desk, 提到工位时, 搬家之前工位在五楼靠窗，现在那层已经退租。, [工位]]
    subjects: [工位申请, 新同事的工位, 工位的显示器]

in_other_words:  # wanted for its subjects, which it does not name
  - note: [fin_ops_7, When running procedure FO-7, "Procedure FO-7: reconcile ledger 4410 against the custodian statement, then countersign in Concur.", []]
    subjects: [the monthly penny hunt, penny hunt paperwork]
  - note: [hvac, When zone B exceeds its setpoint, "Zone B's AHU trips on a clogged prefilter. Reset it at panel 3 and log a ticket with facilities.", []]
    subjects: [the sauna corner, the sauna by the window]
  - note: [kiosk, When the lobby kiosk hangs, "Hold the recessed button of the lobby kiosk for ten seconds. The PIN is with reception.", []]
    subjects: [Gandalf being frozen, waking Gandalf]
  - note: [asset_audit, 执行固定资产盘点时, 固定资产盘点按标签扫码，差异填 B-12 表，交财务复核。, []]
    subjects: [年底数家当, 数家当的表]
  - note: [visitor, 办理访客登记时, 外部人员来访须提前一天在门岗系统登记证件号，由接待人全程陪同。, []]
    subjects: [甲方爸爸上门, 带甲方爸爸进楼]

one_language:  # wanted for its subjects, which are in the other language
  - note: [parking, When parking at the office, "Parking permits are issued by reception each quarter. Electric cars charge on level two.", [parking, permit]]
    subjects: [公司停车证, 停车位充电]
  - note: [sick_leave, When taking sick leave, "Sick leave of over two days needs a doctor's note, sent to HR within a week.", [sick leave, doctor]]
    subjects: [请病假, 病假证明]
  - note: [laptop_repair, When a laptop needs repair, "Broken laptops go to the service desk, which lends a spare for up to ten days.", [laptop, repair]]
    subjects: [笔记本送修, 借备用笔记本]
  - note: [courier, 寄快递时, 公司快递用顺丰月结账号，寄件前在前台登记，私人包裹不能用。, [快递, 寄件]]
    subjects: [sending a parcel by courier, the courier account]
  - note: [overtime_meal, 加班订餐时, 晚上八点后加班可以报销晚餐，每人上限四十元，要留小票。, [加班, 晚餐]]
    subjects: [the overtime dinner allowance, dinner when working overtime]

never_asked:
  - [founding_date, When asked when the company began, The company was registered on 3 March 2016., [founded]]
  - [mascot, When drawing the mascot, The mascot is a heron called Basil and always faces left., [mascot]]
  - [fire_drill, During a fire drill, The assembly point is the bicycle shed behind the north gate., [fire drill]]
  - [plant_care, 给办公室绿植浇水时, 窗边的龟背竹每十天浇一次水，冬天减半。, [绿植]]
  - [tea, 采购茶叶时, 茶水间的茶叶买铁观音，不要茉莉花茶。, [茶叶]]
